package federation_test

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"github.com/precept-gql/precept/test/support/harness"
)

var encoders = map[string]func(io.Writer) io.WriteCloser{
	"gzip":    func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) },
	"deflate": func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) },
	"br":      func(w io.Writer) io.WriteCloser { return brotli.NewWriterLevel(w, 1) },
	"zstd": func(w io.Writer) io.WriteCloser {
		encoder, _ := zstd.NewWriter(w)
		return encoder
	},
}

func TestCompressedBodiesHaveTheLimitsOfTheirText(t *testing.T) {
	t.Parallel()
	admin := harness.Start(t).NewLake(t)
	const body = `{"query": "{ __typename }"}`
	for encoding, encoder := range encoders {
		packed := func(padding int) string {
			var buffer bytes.Buffer
			w := encoder(&buffer)
			_, _ = io.WriteString(w, body+strings.Repeat(" ", padding))
			_ = w.Close()
			return buffer.String()
		}
		send := func(caller *harness.Caller, body string) harness.Response {
			return caller.Send(http.MethodPost, "/graphql", body, "Content-Encoding", encoding)
		}
		harness.Is(t, send(admin, packed(1<<20)).JSON(), `{"data": {"__typename": "Query"}}`)
		harness.Holds(t, send(admin, packed(17<<20)).Body, "limit of 16 MiB")
		harness.Holds(t, send(admin.WithToken(""), packed(1<<20)).Body, "limit of 64 KiB")
		harness.Holds(t, send(admin, packed(0)[:12]).Body, "Content-Encoding")
		harness.Equal(t, send(admin, body).Status, http.StatusBadRequest)
	}
	harness.Equal(t, admin.Send(http.MethodPost, "/graphql", body, "Content-Encoding", "lzma").Status, http.StatusUnsupportedMediaType)
}

func TestLargeResponseIsCompressedWhenTheClientAsks(t *testing.T) {
	t.Parallel()
	anyone := harness.Start(t).Caller(t, "", "anyone")
	encodingOf := func(document, accepted string) string {
		return anyone.Send(http.MethodPost, "/graphql", M{"query": document}, "Accept-Encoding", accepted).Header.Get("Content-Encoding")
	}
	harness.Equal(t, encodingOf("{ _service { sdl } }", "gzip"), "gzip")
	harness.Equal(t, encodingOf("{ _service { sdl } }", "identity"), "")
	harness.Equal(t, encodingOf("{ __typename }", "gzip"), "")
}

func TestBatchRunsInOrderUnderOneCost(t *testing.T) {
	t.Parallel()
	admin := harness.Start(t).NewLake(t)
	answers := admin.Send(http.MethodPost, "/graphql", []M{
		admin.Body(admin.Operation("mutation", "createMetadataTag", M{"name": "pii"}, "revision")),
		{"query": "{ nothing }"},
		admin.Body(onMetalake(`tag(name: "pii") { name }`), nil),
		admin.Body(`subscription($m: String!) { metalakeChanged(metalake: $m) { revision } }`, nil),
	}).JSON()
	harness.Is(t, answers.Get("[0.data.*.revision,1.errors.0.extensions.code,2.data.*.tag.name,3.errors.0.extensions.code]"),
		`["2", "GRAPHQL_VALIDATION_FAILED", "pii", "BAD_USER_INPUT"]`)

	costly := admin.Body(query("metadataObjects(metalake: $m, first: 1000) { nodes { children(first: 1000) { nodes { name } } } }"), nil)
	answers = admin.Send(http.MethodPost, "/graphql", slices.Repeat([]M{costly}, 2)).JSON()
	harness.Is(t, answers.Get("#.errors.0.extensions.code"), `["LIMIT_EXCEEDED"]`)
}

func TestHTTP2NeedsNoTLS(t *testing.T) {
	t.Parallel()
	var protocols http.Protocols
	protocols.SetUnencryptedHTTP2(true)
	client := &http.Client{Transport: &http.Transport{Protocols: &protocols}}
	defer client.CloseIdleConnections()
	response, err := client.Post(harness.Start(t).URL+"/graphql", "application/json", strings.NewReader(`{"query": "{ __typename }"}`))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	harness.Equal(t, fmt.Sprint(response.Proto, " ", response.StatusCode), "HTTP/2.0 200")
}

func TestBadScalarIsARequestErrorAndNothingRuns(t *testing.T) {
	t.Parallel()
	admin := harness.Start(t).NewLake(t)
	const document = `mutation($m: String! VARIABLE) { a: createMetadataTag(input: {metalake: $m, name: "x"}) { revision }
		b: assignMetalakeRole(input: {metalake: $m, role: "r", expiresAt: VALUE}) { revision } }`
	for variable, value := range map[string]string{"$t: DateTime": "$t", "": `"tomorrow"`, " ": "5", `$t: DateTime = "soon"`: "$t"} {
		answer := admin.Raw(strings.NewReplacer("VARIABLE", variable, "VALUE", value).Replace(document), M{"t": "never"})
		harness.Is(t, answer.Get("[data,errors.#.extensions.code,errors.0.path]"), `[["BAD_USER_INPUT"]]`)
	}
	harness.Equal(t, admin.Lake("revision").Get("revision").Int(), 1)
}

func TestNullForAnArgumentWithADefaultFailsOnlyItsField(t *testing.T) {
	t.Parallel()
	admin := harness.Start(t).NewLake(t)
	answer := admin.Raw(`query($m: String!, $n: Int) { metalake(name: $m) { revision tags(first: $n) { totalCount } } }`, M{"n": nil})
	harness.Is(t, answer.Get("[data.metalake,errors.#.path]"), `[{"revision": "1", "tags": null}, [["metalake", "tags"]]]`)
	answer = admin.Raw(`query($skip: Boolean = true) { __typename @skip(if: $skip) }`, M{"skip": nil})
	harness.Is(t, answer.Get("[data,errors.#.extensions.code]"), `[["GRAPHQL_VALIDATION_FAILED"]]`)
}

func TestTypeHasNullForWhatItsKindLacks(t *testing.T) {
	t.Parallel()
	described := harness.Start(t).Caller(t, "", "anyone").Query(`{ __type(name: "JSON") {
		fields { name } interfaces { name } possibleTypes { name } enumValues { name } inputFields { name } isOneOf } }`, nil)
	harness.Is(t, described.Get("@values"), `[null, null, null, null, null, null]`)
}
