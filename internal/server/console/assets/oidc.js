// Sign-in at an OpenID Connect issuer: the authorization code flow with PKCE, as a public client.

/**
 * What the server knows of the issuer. The endpoints are absent if it could not discover them.
 * @typedef {object} Flow
 * @property {string} issuer
 * @property {string} clientId
 * @property {string} scope
 * @property {boolean} useIdToken
 * @property {Record<string, string>} [parameters]
 * @property {string} [authorizationEndpoint]
 * @property {string} [tokenEndpoint]
 */

/** @typedef {{ verifier: string, state: string, nonce: string, hash: string }} Attempt */
/** @typedef {{ id_token?: string, access_token?: string, refresh_token?: string, error?: string, error_description?: string }} TokenAnswer */

const ATTEMPT = "precept.oidc";
const REFRESH = "precept.refresh";
/** Starts the state of a sign-in that runs in a window of its own. */
const IN_WINDOW = "window.";
const TOKEN_TIMEOUT_MS = 30_000;

const settings = document.querySelector('meta[name="oidc"]')?.getAttribute("content");
/** @type {Flow | null} */
const configured = settings ? JSON.parse(settings) : null;

export function offered() {
  return configured !== null;
}

/** Leaves the page for the issuer's. */
export async function begin() {
  const { attempt, url } = await prepare("");
  sessionStorage.setItem(ATTEMPT, JSON.stringify(attempt));
  location.assign(url);
}

/** Signs in in another window, so that this page stays as it is, and returns the bearer token. */
export async function beginInWindow() {
  const { attempt, url } = await prepare(IN_WINDOW);
  const channel = new BroadcastChannel(attempt.state);
  /** @type {Promise<string>} */
  const answered = new Promise((resolve) => channel.addEventListener("message", (event) => resolve(event.data)));
  open(url, "_blank", "popup,noopener");
  const answer = new URLSearchParams(await answered);
  channel.close();
  return accept(answer, attempt);
}

/** In the window of such a sign-in, this passes the issuer's answer on and returns true. */
export function handToOpener() {
  const state = new URLSearchParams(location.search).get("state");
  if (!state?.startsWith(IN_WINDOW)) return false;
  new BroadcastChannel(state).postMessage(location.search);
  document.body.append("You can close this window.");
  close();
  return true;
}

/** @param {string} statePrefix */
async function prepare(statePrefix) {
  if (!isSecureContext) {
    throw new Error(`Signing in with your organization needs HTTPS, and this page is at ${location.origin}. Use HTTPS, or paste a token.`);
  }
  const flow = discovered();
  /** @type {Attempt} */
  const attempt = { verifier: random(), state: statePrefix + random(), nonce: random(), hash: location.hash };
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(attempt.verifier));
  const url = new URL(flow.authorizationEndpoint);
  const parameters = {
    ...flow.parameters,
    response_type: "code",
    client_id: flow.clientId,
    redirect_uri: redirectUri(),
    scope: flow.scope,
    state: attempt.state,
    nonce: attempt.nonce,
    code_challenge: base64url(new Uint8Array(digest)),
    code_challenge_method: "S256",
  };
  for (const [name, value] of Object.entries(parameters)) url.searchParams.set(name, value);
  return { attempt, url };
}

/**
 * Returns the bearer token if the issuer sent the browser here, and otherwise null. An attempt is good for one answer.
 * @returns {Promise<string | null>}
 */
export async function finish() {
  const answer = new URLSearchParams(location.search);
  if (!offered() || !["code", "state", "error"].some((name) => answer.has(name))) return null;
  /** @type {Attempt | null} */
  const attempt = JSON.parse(sessionStorage.getItem(ATTEMPT) ?? "null");
  sessionStorage.removeItem(ATTEMPT);
  history.replaceState(null, "", redirectUri() + (attempt?.hash ?? ""));
  return accept(answer, attempt);
}

/**
 * @param {URLSearchParams} answer
 * @param {Attempt | null} attempt
 */
async function accept(answer, attempt) {
  // The state comes first: until it matches, anyone may have written the rest, an error's text too.
  if (!attempt || answer.get("state") !== attempt.state) {
    throw new Error("This answer does not belong to a sign-in that began in this tab. Sign in again.");
  }
  const flow = discovered();
  if (answer.has("iss") && answer.get("iss") !== flow.issuer) {
    throw new Error(`The answer came from another issuer than ${flow.issuer}. Sign in again.`);
  }
  const code = answer.get("code");
  if (answer.has("error") || !code) throw refusal(answer.get("error") || "no code", answer.get("error_description"));

  const tokens = await redeem(flow, {
    grant_type: "authorization_code",
    redirect_uri: redirectUri(),
    code,
    code_verifier: attempt.verifier,
  });
  checkIdToken(flow, tokens.id_token, attempt.nonce);
  return keep(flow, tokens);
}

/**
 * Keeps the refresh token, if there is one, and returns the bearer.
 * @param {Flow} flow
 * @param {TokenAnswer} tokens
 */
function keep(flow, tokens) {
  const bearer = flow.useIdToken ? tokens.id_token : tokens.access_token;
  if (!bearer) throw refusal("no access token");
  if (tokens.refresh_token) sessionStorage.setItem(REFRESH, tokens.refresh_token);
  return bearer;
}

/** When a token was last renewed. One that is refused at once will not get better by renewing. */
let refreshed = Number.NEGATIVE_INFINITY;

/** Returns a new bearer token without asking the user, or null if the issuer gives none. */
export async function refresh() {
  const refreshToken = sessionStorage.getItem(REFRESH);
  if (refreshToken === null || Date.now() - refreshed < 5000) return null;
  try {
    const flow = discovered();
    const bearer = keep(flow, await redeem(flow, { grant_type: "refresh_token", refresh_token: refreshToken }));
    refreshed = Date.now();
    return bearer;
  } catch {
    return null;
  }
}

/** @returns {Required<Flow>} */
function discovered() {
  if (!configured) throw new Error("This server has no sign-in with an organization. Paste a token.");
  const { issuer, authorizationEndpoint, tokenEndpoint } = configured;
  if (!authorizationEndpoint || !tokenEndpoint) {
    throw new Error(`The server could not learn how to sign in at ${issuer}. Reload the page to try again, or paste a token.`);
  }
  return { parameters: {}, ...configured, authorizationEndpoint, tokenEndpoint };
}

/**
 * @param {Required<Flow>} flow
 * @param {Record<string, string>} grant
 */
async function redeem(flow, grant) {
  const response = await fetch(flow.tokenEndpoint, {
    method: "POST",
    body: new URLSearchParams({ ...grant, client_id: flow.clientId }),
    credentials: "omit",
    redirect: "error",
    signal: AbortSignal.timeout(TOKEN_TIMEOUT_MS),
  }).catch((cause) => {
    throw new Error(`${flow.tokenEndpoint} gave no answer. It may be down, or not allow requests from ${location.origin}.`, { cause });
  });
  /** @type {TokenAnswer | null} */
  const tokens = await response.json().catch(() => null);
  if (!response.ok || !tokens || tokens.error) throw refusal(tokens?.error ?? `HTTP ${response.status}`, tokens?.error_description);
  return tokens;
}

/**
 * Ties the tokens to this attempt. They came straight from the issuer, and the server checks the bearer's signature and expiry.
 * @param {Flow} flow
 * @param {string | undefined} token
 * @param {string} nonce
 */
function checkIdToken(flow, token, nonce) {
  const claims = claimsOf(token ?? "");
  if (!claims) throw refusal("no readable ID token");
  if (claims.iss !== flow.issuer || ![claims.aud].flat().includes(flow.clientId)) {
    throw new Error(`The ID token is not from ${flow.issuer} for the client ${flow.clientId}. Check the server's OIDC settings.`);
  }
  if (claims.nonce !== nonce) throw new Error("The ID token belongs to another sign-in. Sign in again.");
}

/**
 * @param {string} token
 * @returns {{ iss?: string, aud?: string | string[], nonce?: string } | null}
 */
function claimsOf(token) {
  try {
    const bytes = atob((token.split(".")[1] ?? "").replaceAll("-", "+").replaceAll("_", "/"));
    return JSON.parse(new TextDecoder().decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0))));
  } catch {
    return null;
  }
}

/**
 * @param {string} reason
 * @param {string | null} [description]
 */
function refusal(reason, description) {
  return new Error(
    `Your organization did not sign you in (${description ? `${reason}: ${description}` : reason}). Try again, or paste a token.`,
  );
}

function redirectUri() {
  return location.origin + location.pathname;
}

function random() {
  return base64url(crypto.getRandomValues(new Uint8Array(32)));
}

/** @param {Uint8Array} bytes */
function base64url(bytes) {
  return btoa(String.fromCharCode(...bytes))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");
}
