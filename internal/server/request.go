package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/server/executor"
)

// readRequest takes a request with an Authorization header to have been authenticated.
func readRequest(w http.ResponseWriter, r *http.Request) (_ *executor.Request, err error) {
	parsed := &executor.Request{Anonymous: r.Header.Get("Authorization") == ""}
	switch r.Method {
	case http.MethodGet:
		err = readURL(r, parsed)
	case http.MethodPost:
		err = readBody(w, r, parsed)
	default:
		w.Header().Set("Allow", "GET, POST")
		return nil, refuse(http.StatusMethodNotAllowed, "send GraphQL with POST, or a query with GET")
	}
	if err != nil {
		return nil, err
	}
	if err := parsed.Check(); err != nil {
		return nil, statusError{http.StatusBadRequest, err}
	}
	return parsed, nil
}

func readURL(r *http.Request, q *executor.Request) error {
	if q.Anonymous && len(r.URL.RawQuery) > catalog.MaxAnonymousBytes {
		return errAnonymousTooLarge
	}
	values := r.URL.Query()
	q.Query = values.Get("query")
	q.OperationName = values.Get("operationName")
	if !utf8.ValidString(q.Query) || !utf8.ValidString(q.OperationName) {
		return refuse(http.StatusBadRequest, "the URL is not valid UTF-8")
	}
	for name, into := range map[string]*map[string]any{"variables": &q.Variables, "extensions": &q.Extensions} {
		text := values.Get(name)
		if text != "" {
			if err := decodeObject("the parameter "+name, []byte(text), into); err != nil {
				return err
			}
		}
	}
	return nil
}

func readBody(w http.ResponseWriter, r *http.Request, q *executor.Request) error {
	contentType := r.Header.Get("Content-Type")
	if contentType != plainJSON {
		mediaType, parameters, _ := mime.ParseMediaType(contentType)
		charset := parameters["charset"]
		if mediaType != plainJSON || charset != "" && !strings.EqualFold(charset, "utf-8") {
			return refuse(http.StatusUnsupportedMediaType, "the Content-Type is %.80q; send %s, in UTF-8", contentType, plainJSON)
		}
	}
	read := readAll
	if q.Anonymous && r.ContentLength <= catalog.MaxBodyBytes {
		read = readAnonymous
	}
	body, err := read(w, r)
	if err != nil {
		return err
	}
	return decodeObject("the body", body, q)
}

// readAll returns a body that is small enough to decode as JSON.
func readAll(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	body, err := readUpTo(w, r, catalog.MaxBodyBytes, errBodyTooLarge)
	if err != nil {
		return nil, err
	}
	return body, checkValues(body)
}

func readAnonymous(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	return readUpTo(w, r, catalog.MaxAnonymousBytes, errAnonymousTooLarge)
}

func readUpTo(w http.ResponseWriter, r *http.Request, limit int64, tooLarge error) ([]byte, error) {
	if r.ContentLength > limit {
		return nil, tooLarge
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	_, overflowed := errors.AsType[*http.MaxBytesError](err)
	switch {
	case overflowed:
		return nil, tooLarge
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, errBodyTooSlow
	case err != nil:
		return nil, refuse(http.StatusBadRequest, "the body did not arrive whole")
	}
	return body, nil
}

// checkValues refuses JSON that would take a hundred times its size once decoded.
// It counts the commas and opening brackets outside strings, each of which can start a value.
func checkValues(text []byte) error {
	if len(text) <= catalog.MaxJSONObjects {
		return nil
	}
	var values, objects int
	quoted := false
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case c == '"':
			quoted = !quoted
		case c == '\\':
			i++
		case !quoted && c == '{':
			values++
			objects++
		case !quoted && (c == ',' || c == '['):
			values++
		}
	}
	if values > catalog.MaxJSONValues || objects > catalog.MaxJSONObjects {
		return statusError{http.StatusRequestEntityTooLarge, catalog.Errorf(catalog.LimitExceeded,
			"the request holds %d JSON values, %d of them objects; the limit is %d values and %d objects, so send less at once",
			values, objects, catalog.MaxJSONValues, catalog.MaxJSONObjects)}
	}
	return nil
}

var errAnonymousTooLarge = statusError{http.StatusRequestEntityTooLarge, catalog.Errorf(catalog.LimitExceeded,
	"the request is larger than the limit of %d KiB for one without a token; send the header `Authorization: Bearer TOKEN`",
	catalog.MaxAnonymousBytes>>10)}

var errBodyTooSlow = statusError{http.StatusRequestTimeout,
	catalog.Errorf(catalog.LimitExceeded, "the body took longer to arrive than the limit of %s; send less at once",
		catalog.RequestTimeout)}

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
