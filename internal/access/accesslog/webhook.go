package accesslog

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

const (
	alertType    = "access.alert"
	secretPrefix = "whsec_"

	postTimeout = 15 * time.Second

	// maxReplyBytes is how much of a reply is read, only so that its connection can be used again.
	maxReplyBytes = 64 << 10
)

// An alert is a stored entry on its way to the webhook.
type alert struct {
	id       string // the same at each attempt
	metalake string
	time     time.Time
	entry    json.RawMessage
}

func (a alert) body() ([]byte, error) {
	type data struct {
		Metalake string          `json:"metalake"`
		Entry    json.RawMessage `json:"entry"`
	}
	return json.Marshal(struct {
		Type      string    `json:"type"`
		Timestamp time.Time `json:"timestamp"`
		Data      data      `json:"data"`
	}{alertType, a.time, data{a.metalake, a.entry}})
}

// A webhook posts alerts as Standard Webhooks lays down. Its errors leave out the
// URL, whose password, path or query may be a credential.
type webhook struct {
	url    string
	key    []byte
	client *http.Client
}

func newWebhook(address string, secret []byte) (*webhook, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Hostname() == "" {
		return nil, errors.New("the alert webhook's URL is not valid; write it as https://HOST/PATH or http://HOST/PATH, " +
			"and percent-encode any user and password")
	}
	key, err := signingKey(secret)
	if err != nil {
		return nil, err
	}
	return &webhook{url: address, key: key, client: &http.Client{
		Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: senders, IdleConnTimeout: time.Minute},
		Timeout:       postTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

func signingKey(secret []byte) ([]byte, error) {
	if len(secret) == 0 {
		return nil, errors.New("the alert webhook needs a secret to sign with; make one with: echo whsec_$(openssl rand -base64 32)")
	}
	encoded, prefixed := bytes.CutPrefix(secret, []byte(secretPrefix))
	if !prefixed {
		return bytes.Clone(secret), nil
	}
	key, err := base64.StdEncoding.DecodeString(string(encoded))
	if err != nil || len(key) == 0 {
		return nil, fmt.Errorf("the alert webhook's secret starts with %s, so the rest must be a key in base64, and it is not", secretPrefix)
	}
	return key, nil
}

// post makes one attempt.
func (w *webhook) post(ctx context.Context, a alert) error {
	body, err := a.body()
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.url, bytes.NewReader(body))
	if err != nil {
		return withoutURL(err)
	}
	// The receiver compares this with its own clock, so it is the real time.
	timestamp := strconv.FormatInt(time.Now().Unix(), 10)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "precept")
	request.Header.Set("Webhook-Id", a.id)
	request.Header.Set("Webhook-Timestamp", timestamp)
	request.Header.Set("Webhook-Signature", w.sign(a.id, timestamp, body))

	reply, err := w.client.Do(request)
	if err != nil {
		return withoutURL(err)
	}
	defer reply.Body.Close()
	_, _ = io.CopyN(io.Discard, reply.Body, maxReplyBytes) // the status alone decides
	if reply.StatusCode/100 != 2 {
		return fmt.Errorf("the receiver answered with status %d", reply.StatusCode)
	}
	return nil
}

func (w *webhook) sign(id, timestamp string, body []byte) string {
	mac := hmac.New(sha256.New, w.key)
	mac.Write([]byte(id + "." + timestamp + "."))
	mac.Write(body)
	return "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

func withoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}
