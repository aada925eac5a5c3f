package console

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/ebbdb/ebb/server"
)

// serveMetrics has a registry for each request, since each user sees other tables.
func serveMetrics(w http.ResponseWriter, r *http.Request, visitor server.Visitor) {
	figures, err := visitor.Figures(r.Context())
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), collector(figures))
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(w, r)
}

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("ebb_"+name, help, labels, nil)
}

var (
	connections = describe("connections", "Sessions that are logged in.")
	queries     = describe("queries_total", "Statements that clients have sent.")
	failedJobs  = describe("failed_jobs_total", "Background operations that have failed.")
	uploads     = describe("upload_backlog_bytes", "Data files that are not yet in the object store.")
	deletions   = describe("deletion_backlog_objects", "Objects that are not yet deleted from the object store.")
	expiryLag   = describe("expiry_lag_seconds", "How long the oldest expired row has waited to be deleted.", "schema", "table")
	erasureLag  = describe("erasure_lag_seconds", "How long the oldest value past its deadline has waited to be erased.", "schema", "table")
	expiredRows = describe("expired_rows", "Expired rows that are not yet deleted.", "schema", "table")
	overdueRows = describe("overdue_rows", "Rows still stored more than an hour after their deadline.", "schema", "table")
)

type collector server.Figures

// Describe implements prometheus.Collector. Describing nothing spares a second pass over the tables.
func (collector) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (c collector) Collect(out chan<- prometheus.Metric) {
	send := func(desc *prometheus.Desc, kind prometheus.ValueType, value float64, labels ...string) {
		metric, err := prometheus.NewConstMetric(desc, kind, value, labels...)
		if err != nil {
			metric = prometheus.NewInvalidMetric(desc, err)
		}
		out <- metric
	}
	send(connections, prometheus.GaugeValue, float64(c.Connections))
	send(queries, prometheus.CounterValue, float64(c.Queries))
	send(failedJobs, prometheus.CounterValue, float64(c.FailedJobs))
	send(uploads, prometheus.GaugeValue, float64(c.Backlog.UploadBytes))
	send(deletions, prometheus.GaugeValue, float64(c.Backlog.Deletions))
	for name, t := range c.Tables {
		send(expiryLag, prometheus.GaugeValue, t.ExpiryLag.Seconds(), name.Database, name.Name)
		send(erasureLag, prometheus.GaugeValue, t.ErasureLag.Seconds(), name.Database, name.Name)
		send(expiredRows, prometheus.GaugeValue, float64(t.ExpiredRows), name.Database, name.Name)
		send(overdueRows, prometheus.GaugeValue, float64(t.OverdueRows), name.Database, name.Name)
	}
}
