package server

import (
	"bytes"
	"encoding/json"
	"mime"
	"net/http"
	"strconv"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"
)

// negotiate returns the media type that the client likes best, or "" if it takes neither kind of JSON.
func negotiate(accept string) string {
	if accept == "" || accept == "*/*" {
		return plainJSON
	}
	best := ""
	bestQuality := 0.0
	for entry := range strings.SplitSeq(accept, ",") {
		mediaType, parameters, _ := mime.ParseMediaType(entry)
		if mediaType == "*/*" || mediaType == "application/*" {
			mediaType = plainJSON
		}
		quality, err := strconv.ParseFloat(parameters["q"], 64)
		if err != nil {
			quality = 1
		}
		if (mediaType == plainJSON || mediaType == graphqlJSON) && quality > bestQuality {
			best = mediaType
			bestQuality = quality
		}
	}
	return best
}

// unencodable stands for a list of errors that could not be written as JSON.
const unencodable = `[{"message":"internal error","extensions":{"code":"INTERNAL_SERVER_ERROR"}}]`

// encode returns a response as JSON, or else an internal error. It has no data member if execution never started.
func encode(response *graphql.Response) []byte {
	pieces, _ := encodeInPieces(response)
	return bytes.Join(pieces, nil)
}

// encodeInPieces is encode without a copy of the data, which is JSON already and can be large. It reports false for the internal error.
func encodeInPieces(response *graphql.Response) (pieces [][]byte, ok bool) {
	if len(response.Errors) == 0 && len(response.Extensions) == 0 {
		return [][]byte{[]byte(`{"data":`), response.Data, []byte("}")}, true
	}
	body, err := json.Marshal(struct {
		Errors     gqlerror.List   `json:"errors,omitempty"`
		Data       json.RawMessage `json:"data,omitempty"`
		Extensions map[string]any  `json:"extensions,omitempty"`
	}{response.Errors, response.Data, response.Extensions})
	if err != nil {
		return [][]byte{[]byte(`{"errors":` + unencodable + `}`)}, false
	}
	return [][]byte{body}, true
}

func write(w http.ResponseWriter, status int, mediaType string, response *graphql.Response) {
	pieces, ok := encodeInPieces(response)
	if !ok {
		status = http.StatusInternalServerError
	}
	writePieces(w, status, mediaType, pieces)
}

func writeBatch(w http.ResponseWriter, mediaType string, responses []*graphql.Response) {
	var all [][]byte
	before := "["
	for _, response := range responses {
		pieces, _ := encodeInPieces(response)
		all = append(all, []byte(before))
		all = append(all, pieces...)
		before = ","
	}
	writePieces(w, http.StatusOK, mediaType, append(all, []byte("]")))
}

func writePieces(w http.ResponseWriter, status int, mediaType string, pieces [][]byte) {
	setContentType(w, mediaType)
	length := 0
	for _, piece := range pieces {
		length += len(piece)
	}
	w.Header().Set("Content-Length", strconv.Itoa(length))
	writeStatus(w, status)
	for _, piece := range pieces {
		_, _ = w.Write(piece) // a client that has gone needs no answer
	}
}

func setContentType(w http.ResponseWriter, mediaType string) {
	header := w.Header()
	header.Set("Content-Type", mediaType+"; charset=utf-8")
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
}

func writeStatus(w http.ResponseWriter, status int) {
	if status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	w.WriteHeader(status)
}
