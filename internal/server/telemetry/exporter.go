package telemetry

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/precept-gql/precept/internal/version"
)

// flushTimeout is how long a collector that is down can hold up a shutdown.
const flushTimeout = 5 * time.Second

// ExportTraces sends spans to the OTLP/HTTP collector at a base URL. Calling stop sends the last of them.
// OpenTelemetry's own variables set the sampler, the headers and the resource.
func ExportTraces(ctx context.Context, endpoint string, log *slog.Logger) (_ trace.TracerProvider, stop func(), _ error) {
	address, err := url.Parse(endpoint)
	if err != nil || !isPlainURL(address) {
		return nil, nil, errors.New(
			"it must be a URL such as http://127.0.0.1:4318, with no user or query; credentials go in OTEL_EXPORTER_OTLP_HEADERS")
	}
	const path = "/v1/traces"
	address.Path = strings.TrimSuffix(strings.TrimSuffix(address.Path, "/"), path) + path
	exporter, err := otlptracehttp.New(ctx, otlptracehttp.WithEndpointURL(address.String()))
	if err != nil {
		return nil, nil, err
	}
	defaults := resource.WithAttributes(
		attribute.String("service.name", "precept"),
		attribute.String("service.version", version.String()),
	)
	service, err := resource.New(ctx, defaults, resource.WithFromEnv())
	if err != nil {
		return nil, nil, err
	}
	warn := func(err error) { log.Warn("traces could not be sent", "error", err) }
	otel.SetErrorHandler(otel.ErrorHandlerFunc(warn))
	provider := sdk.NewTracerProvider(sdk.WithBatcher(exporter), sdk.WithResource(service))
	return provider, func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
		defer cancel()
		if err := provider.Shutdown(ctx); err != nil {
			warn(err)
		}
	}, nil
}

func isPlainURL(address *url.URL) bool {
	isHTTP := address.Scheme == "http" || address.Scheme == "https"
	return isHTTP && address.Host != "" && address.User == nil && address.RawQuery == ""
}
