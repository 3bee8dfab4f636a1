package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/precept-gql/precept/internal/catalog"
)

// A request is the parameters of one GraphQL operation. All its text is valid UTF-8.
type request struct {
	Query         string         `json:"query"`
	OperationName string         `json:"operationName"`
	Variables     map[string]any `json:"variables"`
	Extensions    map[string]any `json:"extensions"`
}

func readRequest(w http.ResponseWriter, r *http.Request) (parsed *request, err error) {
	switch r.Method {
	case http.MethodGet:
		parsed, err = readURL(r)
	case http.MethodPost:
		parsed, err = readBody(w, r)
	default:
		w.Header().Set("Allow", "GET, POST")
		return nil, refuse(http.StatusMethodNotAllowed, "send GraphQL with POST, or a query with GET")
	}
	if err == nil && parsed.Query == "" {
		return nil, errNoQuery
	}
	return parsed, err
}

func readURL(r *http.Request) (*request, error) {
	values := r.URL.Query()
	parsed := &request{Query: values.Get("query"), OperationName: values.Get("operationName")}
	if !utf8.ValidString(parsed.Query) || !utf8.ValidString(parsed.OperationName) {
		return nil, refuse(http.StatusBadRequest, "the URL is not valid UTF-8")
	}
	for name, into := range map[string]*map[string]any{"variables": &parsed.Variables, "extensions": &parsed.Extensions} {
		if text := values.Get(name); text != "" {
			if err := decodeObject("the parameter "+name, []byte(text), into); err != nil {
				return nil, err
			}
		}
	}
	return parsed, nil
}

func readBody(w http.ResponseWriter, r *http.Request) (*request, error) {
	if contentType := r.Header.Get("Content-Type"); contentType != plainJSON {
		mediaType, parameters, _ := mime.ParseMediaType(contentType)
		if charset := parameters["charset"]; mediaType != plainJSON || charset != "" && !strings.EqualFold(charset, "utf-8") {
			return nil, refuse(http.StatusUnsupportedMediaType, "the Content-Type is %.80q; send %s, in UTF-8", contentType, plainJSON)
		}
	}
	body, err := readAll(w, r)
	if err != nil {
		return nil, err
	}
	parsed := new(request)
	return parsed, decodeObject("the body", body, parsed)
}

func readAll(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if r.ContentLength > catalog.MaxBodyBytes {
		return nil, errBodyTooLarge
	}
	// A length that is only claimed earns no more than a small buffer.
	body := bytes.NewBuffer(make([]byte, 0, min(max(r.ContentLength, 0), 64<<10)+bytes.MinRead))
	if _, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, catalog.MaxBodyBytes)); err != nil {
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			return nil, errBodyTooLarge
		}
		return nil, refuse(http.StatusBadRequest, "the body did not arrive whole")
	}
	return body.Bytes(), nil
}

var errNoQuery = refuse(http.StatusBadRequest, `the request has no query; send a body such as {"query": "{ metalakes { name } }"}`)

var errBodyTooLarge = statusError{http.StatusRequestEntityTooLarge,
	catalog.Errorf(catalog.LimitExceeded, "the body is larger than the limit of %d MiB", catalog.MaxBodyBytes>>20)}

// decodeObject reads one JSON object, whose numbers keep their digits.
func decodeObject[T any](what string, text []byte, into *T) error {
	if !utf8.Valid(text) {
		return refuse(http.StatusBadRequest, "%s is not valid UTF-8", what)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err := decoder.Decode(into)
	mistyped, isMistyped := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case isMistyped && mistyped.Field != "":
		return refuse(http.StatusBadRequest, "in %s, %q cannot be a JSON %s", what, mistyped.Field, mistyped.Value)
	case isMistyped || errors.Is(err, io.EOF):
		return refuse(http.StatusBadRequest, "%s must be one JSON object", what)
	case err != nil:
		return refuse(http.StatusBadRequest, "%s is not valid JSON: %v", what, err)
	case len(bytes.TrimSpace(text[decoder.InputOffset():])) > 0:
		return refuse(http.StatusBadRequest, "%s goes on after its JSON object", what)
	}
	return nil
}
