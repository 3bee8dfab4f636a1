package server

import (
	"context"
	"fmt"
	"net/http"
	"time"
)

const readyTimeout = 2 * time.Second

// mountHealth serves the routes that need no token, and name nothing that is stored.
func (s *Server) mountHealth(routes *http.ServeMux) {
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	routes.HandleFunc("GET /readyz", s.ready)
	routes.Handle("GET /metrics", s.observer.Metrics())

	type labels = map[string]string
	o := s.observer
	reads := s.reads
	admitted := s.graphql.admission
	decisions := map[string]func() uint64{
		"allowed":    reads.Allowed.Load,
		"restricted": reads.Restricted.Load,
		"denied":     reads.Denied.Load,
	}
	for outcome, count := range decisions {
		o.Counter("precept_access_decisions_total", "Answers on what a user may do with an object.", labels{"outcome": outcome}, count)
	}
	for result, count := range map[string]func() uint64{"hit": reads.Cache.Hits.Load, "miss": reads.Cache.Misses.Load} {
		o.Counter("precept_cache_lookups_total", "Records that were looked for in the cache.", labels{"result": result}, count)
	}
	o.Gauge("precept_requests_in_flight", "Requests that count against --max-requests.", nil, admitted.requests)
	o.Gauge("precept_request_body_bytes", "What the large bodies in flight hold.", nil, func() int64 {
		return admitted.general.bodies.inUse() + admitted.engines.bodies.inUse()
	})
	for name, room := range map[string]*room{"general": admitted.general, "engines": admitted.engines} {
		o.Gauge("precept_work_bytes", "The working memory that the requests in flight may hold.", labels{"room": name}, room.work.Reserved)
	}
	o.Gauge("precept_unsent_bytes", "What the large responses that wait for their clients hold.", nil, func() int64 {
		return admitted.unsentBytes.Load() + admitted.anonymousUnsentBytes.Load()
	})
	o.Gauge("precept_streams_open", "WebSockets and event streams.", nil, admitted.streams.Load)
}

func (s *Server) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), readyTimeout)
	defer cancel()
	if err := s.config.Store.Ping(ctx); err != nil {
		s.config.Log.Warn("the store is not ready", "error", err)
		http.Error(w, "the store cannot be reached", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}
