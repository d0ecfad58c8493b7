// Package bench measures bobbin beside real Hadoop. Each benchmark does the same work on both, one after the other,
// compares the outputs and reports one row of docs/speed.md. scripts/bench runs them.
package bench
