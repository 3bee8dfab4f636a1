package server

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzhttp"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/sync/semaphore"

	"github.com/precept-gql/precept/internal/catalog"
)

// compressedFrom is the size of a response from which compressing it takes less time than sending it would.
const compressedFrom = 32 << 10

// compressing compresses what is written, if the client has asked for that.
func compressing(w http.ResponseWriter, r *http.Request, write func(http.ResponseWriter)) {
	gzhttp.GzipHandler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { write(w) })).ServeHTTP(w, r)
}

// decoders has the encodings in which Apollo Router can send a body.
var decoders = map[string]func(io.Reader) (io.Reader, error){
	"gzip":    func(packed io.Reader) (io.Reader, error) { return gzip.NewReader(packed) },
	"deflate": func(packed io.Reader) (io.Reader, error) { return zlib.NewReader(packed) },
	"br":      func(packed io.Reader) (io.Reader, error) { return brotli.NewReader(packed), nil }, //nolint:unparam // the others can fail
	"zstd": func(packed io.Reader) (io.Reader, error) {
		return zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(catalog.MaxBodyBytes))
	},
}

// decoderTurns bounds the memory of the decoders, each of which can hold a window as large as a body.
var decoderTurns = semaphore.NewWeighted(2)

var errNotAsEncoded = catalog.Errorf(catalog.BadInput, "the body is not what its Content-Encoding says, or is cut short")

// unpack puts the text of a compressed body in its place, so that the limits on a body hold for that too.
// The compressed bytes are read first, so a slow client holds no decoder. Call release.
func (r *room) unpack(ctx context.Context, w http.ResponseWriter, request *http.Request, caller *catalog.Caller) (release func(), _ error) {
	encoding := strings.ToLower(request.Header.Get("Content-Encoding"))
	if request.Method != http.MethodPost || encoding == "" || encoding == "identity" {
		return func() {}, nil
	}
	decode := decoders[encoding]
	if decode == nil {
		return nil, refuse(http.StatusUnsupportedMediaType, "the Content-Encoding is %.80q; use gzip, deflate, br or zstd, or none", encoding)
	}
	counted := &countedBody{Reader: request.Body, budget: &r.bodies, caller: nameOf(caller)}
	request.Body = io.NopCloser(counted)
	packed, err := readWhole(w, request, caller == nil)
	if err == nil {
		err = decoderTurns.Acquire(ctx, 1)
	}
	if err != nil {
		counted.release()
		return nil, err
	}
	release = sync.OnceFunc(func() {
		counted.release()
		decoderTurns.Release(1)
	})
	text, err := decode(bytes.NewReader(packed))
	if err != nil {
		release()
		return nil, statusError{http.StatusBadRequest, errNotAsEncoded}
	}
	request.Body = io.NopCloser(&decodedBody{text, release})
	request.ContentLength = -1
	return release, nil
}

// A decodedBody gives up its turn as soon as it has ended, as its request may then wait for memory.
type decodedBody struct {
	text    io.Reader
	release func()
}

func (d *decodedBody) Read(buffer []byte) (int, error) {
	n, err := d.text.Read(buffer)
	if err == nil {
		return n, nil
	}
	d.text = http.NoBody
	d.release()
	if !errors.Is(err, io.EOF) {
		err = errNotAsEncoded
	}
	return n, err
}
