// Package vector is the columnar executor. It replaces the parts of an analyzed plan that read
// many rows, and runs them in parallel on typed batches.
//
// Start with rewrite.go. compile.go turns go-mysql-server's plan into nodes (scan.go, join.go,
// aggregate.go, sort.go), which push batches (batch.go) through pipelines (run.go). Expressions
// become kernels (kernel.go, predicate.go); what has no kernel goes row by row (rowwise.go).
//
// A result is complete before its first row is sent. So whenever the executor meets something
// that it cannot do exactly, it gives up and the general path runs the original plan.
package vector
