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

// readRequests returns one request, or those of a batch. It takes an Authorization header to have been authenticated.
func readRequests(w http.ResponseWriter, r *http.Request) (requests []*executor.Request, err error) {
	anonymous := r.Header.Get("Authorization") == ""
	switch r.Method {
	case http.MethodGet:
		requests = []*executor.Request{{Anonymous: anonymous}}
		err = readURL(r, requests[0])
	case http.MethodPost:
		requests, err = readBody(w, r, anonymous)
	default:
		w.Header().Set("Allow", "GET, POST")
		return nil, refuse(http.StatusMethodNotAllowed, "send GraphQL with POST, or a query with GET")
	}
	if err != nil {
		return nil, err
	}
	for _, request := range requests {
		request.Anonymous = anonymous
		if err := request.Check(); err != nil {
			return nil, statusError{http.StatusBadRequest, err}
		}
	}
	return requests, nil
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

func readBody(w http.ResponseWriter, r *http.Request, anonymous bool) ([]*executor.Request, error) {
	contentType := r.Header.Get("Content-Type")
	if contentType != plainJSON {
		mediaType, parameters, _ := mime.ParseMediaType(contentType)
		charset := parameters["charset"]
		if mediaType != plainJSON || charset != "" && !strings.EqualFold(charset, "utf-8") {
			return nil, refuse(http.StatusUnsupportedMediaType, "the Content-Type is %.80q; send %s, in UTF-8", contentType, plainJSON)
		}
	}
	body, err := readWhole(w, r, anonymous)
	if err == nil {
		err = checkValues(body)
	}
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
		return decodeBatch(body)
	}
	request := new(executor.Request)
	return []*executor.Request{request}, decodeObject("the body", body, request)
}

func decodeBatch(body []byte) ([]*executor.Request, error) {
	var items []json.RawMessage
	if err := decodeObject("the body", body, &items); err != nil {
		return nil, err
	}
	if len(items) == 0 {
		return nil, refuse(http.StatusBadRequest, "the body must be one JSON object, or a list of some")
	}
	if err := catalog.CheckCount("operations in one batch", len(items), catalog.MaxBatchedOperations); err != nil {
		return nil, err
	}
	batch := new(executor.Batch)
	requests := make([]*executor.Request, len(items))
	for i, item := range items {
		requests[i] = &executor.Request{Batch: batch}
		if err := decodeObject("each item of a batch", item, requests[i]); err != nil {
			return nil, err
		}
	}
	return requests, nil
}

// readAll returns a body that is small enough to decode as JSON.
func readAll(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	body, err := readUpTo(w, r, catalog.MaxBodyBytes, errBodyTooLarge)
	if err != nil {
		return nil, err
	}
	return body, checkValues(body)
}

func readWhole(w http.ResponseWriter, r *http.Request, anonymous bool) ([]byte, error) {
	if anonymous && r.ContentLength <= catalog.MaxBodyBytes {
		return readUpTo(w, r, catalog.MaxAnonymousBytes, errAnonymousTooLarge)
	}
	return readUpTo(w, r, catalog.MaxBodyBytes, errBodyTooLarge)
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
	case errors.Is(err, errNotAsEncoded):
		return nil, statusError{http.StatusBadRequest, errNotAsEncoded}
	case errors.Is(err, errBodiesFull):
		return nil, err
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
