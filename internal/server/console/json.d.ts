// JSDoc cannot write a type that holds a list of itself.
type Json = null | boolean | number | string | RawJSON | Json[] | JsonObject;
type JsonObject = { [key: string]: Json };

// ECMAScript 2026 has these, and TypeScript's libraries do not yet.
interface RawJSON {
  readonly rawJSON: string;
}

interface JSON {
  rawJSON(text: string): RawJSON;
  isRawJSON(value: unknown): value is RawJSON;
}
