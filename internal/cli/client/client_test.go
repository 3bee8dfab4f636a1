package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/precept-gql/precept/internal/catalog"
)

const token = "header.claims.signature"

func connect(t *testing.T, url, token string) *Client {
	t.Helper()
	c, err := New(url, token)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func answering(t *testing.T, status int, body string) string {
	return serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	})
}

func wantError(t *testing.T, err error, code catalog.Code, cause string) {
	t.Helper()
	if got, ok := errors.AsType[*catalog.Error](err); !ok || got.Code != code || !strings.Contains(got.Message, cause) {
		t.Fatalf("got %v (%s), want %s with %q", err, catalog.CodeOf(err), code, cause)
	}
	if strings.Contains(err.Error(), token) {
		t.Errorf("the error shows the token: %v", err)
	}
}

func TestRequestGoesUnderTheBaseURLAndNumbersKeepTheirDigits(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		got := fmt.Sprint(r.Method, " ", r.URL, " ", r.Header.Get("Authorization"), " ", string(body))
		if want := "POST /precept/graphql Bearer " + token + ` {"query":"{n}","variables":{"a":"<b>"}}` + "\n"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		fmt.Fprint(w, `{"data":{"n":9007199254740993.10}}`)
	})
	var result map[string]any
	if err := connect(t, url+"/precept/", token+"\n").Do(t.Context(), "{n}", map[string]string{"a": "<b>"}, &result); err != nil {
		t.Fatal(err)
	}
	if result["n"] != json.Number("9007199254740993.10") {
		t.Errorf("got %v", result)
	}
}

func TestFailuresHaveACodeAndACause(t *testing.T) {
	for name, c := range map[string]struct {
		status int
		body   string
		code   catalog.Code
		cause  string
	}{
		"errors beside data": {200, `{"data":{"n":1},"errors":[{"message":"lacks X","extensions":{"code":"FORBIDDEN"}},{"message":"b"}]}`, catalog.Forbidden, "lacks X (and 1 more)"},
		"validation":         {422, `{"errors":[{"message":"no field","extensions":{"code":"GRAPHQL_VALIDATION_FAILED"}}]}`, "GRAPHQL_VALIDATION_FAILED", "no field"},
		"no code":            {200, `{"errors":[{"message":"odd"}]}`, catalog.Internal, "odd"},
		"401 with a cause":   {401, `{"errors":[{"message":"the token expired"}]}`, catalog.Unauthenticated, "the token expired"},
		"bare 401":           {401, `Unauthorized`, catalog.Unauthenticated, "refused the token"},
		"bare 413":           {413, `<html>`, catalog.LimitExceeded, "request of 16 bytes"},
		"bare 503":           {503, `<html>`, catalog.Unavailable, "HTTP 503"},
		"a page":             {200, `<html>`, catalog.Internal, "no GraphQL answer (HTTP 200"},
		"other JSON":         {200, `{"status":"ok"}`, catalog.Internal, "no GraphQL answer"},
		"null data":          {200, `{"data":null}`, catalog.Internal, "no GraphQL answer"},
		"wrong path":         {404, ``, catalog.Internal, "without /graphql"},
		"wrong shape":        {200, `{"data":{"n":"one"}}`, catalog.Internal, "unexpected shape"},
		"echoed token":       {401, `{"errors":[{"message":"bad: ` + token + `"}]}`, catalog.Unauthenticated, "bad: [token]"},
		"terminal escape":    {200, `{"errors":[{"message":"\u001b[2J"}]}`, catalog.Internal, `\x1b[2J`},
	} {
		t.Run(name, func(t *testing.T) {
			var result struct{ N int }
			wantError(t, connect(t, answering(t, c.status, c.body), token).Do(t.Context(), "{n}", nil, &result), c.code, c.cause)
		})
	}
}

func TestMissingTokenSaysHowToPassOne(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if header, sent := r.Header["Authorization"]; sent {
			t.Errorf("sent %q", header)
		}
		fmt.Fprint(w, `{"errors":[{"message":"no token","extensions":{"code":"UNAUTHENTICATED"}}]}`)
	})
	wantError(t, connect(t, url, "").Do(t.Context(), "{n}", nil, nil), catalog.Unauthenticated, "--token")
}

func TestRedirectIsNotFollowed(t *testing.T) {
	target := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") })
	for _, status := range []int{http.StatusFound, http.StatusTemporaryRedirect} {
		url := serve(t, http.RedirectHandler(target+"/?t="+token, status).ServeHTTP)
		wantError(t, connect(t, url, token).Do(t.Context(), "{n}", nil, nil), catalog.BadInput, target)
	}
}

func TestServerThatCannotBeReached(t *testing.T) {
	stopped := httptest.NewServer(nil)
	stopped.Close()
	wantError(t, connect(t, stopped.URL, token).Do(t.Context(), "{n}", nil, nil), catalog.Unavailable, "precept serve")

	dropping := serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	wantError(t, connect(t, dropping, token).Do(t.Context(), "{n}", nil, nil), catalog.Unavailable, "no answer from")

	untrusted := httptest.NewUnstartedServer(nil)
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	wantError(t, connect(t, untrusted.URL, token).Do(t.Context(), "{n}", nil, nil), catalog.BadInput, "not trusted")
}

func TestCancellingIsNotAnOutage(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := connect(t, answering(t, http.StatusOK, `{"data":{}}`), token).Do(ctx, "{n}", nil, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestBadSettingsAreRefusedWithoutBeingShown(t *testing.T) {
	for _, url := range []string{"", token, "localhost:8090", "ftp://localhost", "http://", "http://u:" + token + "@localhost", "http://localhost?t=" + token} {
		_, err := New(url, token)
		wantError(t, err, catalog.BadInput, "--url")
	}
	for _, bad := range []string{"Bearer " + token, token + "\r\nX: y"} {
		_, err := New("http://localhost", bad)
		wantError(t, err, catalog.BadInput, "the token alone")
	}
}
