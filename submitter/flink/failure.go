package flink

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bobbin/bobbin/hadoop/applogs"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

const (
	logTail        = 1 << 20
	maxCauseLines  = 12
	maxCauseLength = 500
)

// FailedError says that a cluster's YARN application ended without success.
type FailedError struct {
	Report yarn.ApplicationReport
	// Log has the deciding lines of the JobManager's log. It is empty if there are none, or if the log could not be read.
	Log string

	deploying bool
	logErr    error
}

// Error cuts YARN's diagnostics short if the log has lines to show, since they seldom name the cause.
func (e *FailedError) Error() string {
	r := e.Report
	text := fmt.Sprintf("%s ended %s", r.ID, r.FinalStatus)
	if e.deploying {
		text = fmt.Sprintf("The YARN application %s unexpectedly switched to state %s during deployment.", r.ID, r.FinalStatus)
	}
	diagnostics := strings.TrimSpace(r.Diagnostics)
	if e.Log != "" && !strings.Contains(diagnostics, "memory limit") {
		diagnostics, _, _ = strings.Cut(diagnostics, "\n")
	}
	if diagnostics != "" {
		text += "\nDiagnostics from YARN: " + diagnostics
	}
	if e.Log != "" {
		text += "\nThe JobManager's log says:\n" + e.Log
	}
	if e.logErr != nil {
		text += "\nThe JobManager's log could not be read: " + e.logErr.Error()
	}
	return text
}

func (c *Client) failure(ctx context.Context, report yarn.ApplicationReport, deploying bool) error {
	failure := &FailedError{Report: report, deploying: deploying}
	if report.FinalStatus == yarn.FinalFailed {
		failure.Log, failure.logErr = c.decidingLines(ctx, report)
	}
	return failure
}

// decidingLines reads the logs of the last JobManager. Its standard error tells only if the JVM died before it could log.
func (c *Client) decidingLines(ctx context.Context, report yarn.ApplicationReport) (string, error) {
	if strings.Contains(report.Diagnostics, fmt.Sprint("exitCode: ", yarn.ExitInvalid)) {
		return "", nil // it never started
	}
	attempt, err := c.rm.Attempt(ctx, report.Attempt)
	if err != nil {
		return "", err
	}
	tails := map[string]string{}
	query := applogs.Query{Application: report.ID, Bytes: -logTail, User: c.user, Dial: c.dial, Want: func(log applogs.Log) bool {
		return log.Container == attempt.MasterContainer && (log.Name == "jobmanager.log" || log.Name == "jobmanager.err")
	}}
	err = applogs.Read(ctx, c.site, query, func(log applogs.Log, content io.Reader) error {
		tail, err := io.ReadAll(content)
		tails[log.Name] = string(tail)
		return err
	})
	if lines := cmp.Or(decidingEntry(tails["jobmanager.log"]), decidingError(tails["jobmanager.err"])); lines != "" {
		return lines, nil
	}
	return "", err
}

// whyGone explains a JobManager that stopped answering, if its application has failed.
func (c *Cluster) whyGone(ctx context.Context) error {
	if c.ID == (yarn.ApplicationID{}) {
		return nil
	}
	if report, err := c.client.rm.Report(ctx, c.ID); err == nil && (report.State == yarn.StateFailed || report.State == yarn.StateKilled) {
		return c.client.failure(ctx, report, false)
	}
	return nil
}

// causes is an exception's text without its stack frames. Of a long chain it keeps the end, where the root cause is.
func causes(trace string) string {
	var lines []string
	for line := range strings.Lines(trace) {
		if line = strings.TrimRight(line, " \r\n"); line != "" && !strings.HasPrefix(line, "\t") {
			lines = append(lines, fmt.Sprintf("%.*s", maxCauseLength, conf.MaskText(line)))
		}
	}
	lines = slices.Compact(lines)
	return strings.Join(lines[max(0, len(lines)-maxCauseLines):], "\n")
}

// decidingError is what the JVM wrote to standard error, without the warnings of every start.
func decidingError(stderr string) string {
	var kept strings.Builder
	for line := range strings.Lines(stderr) {
		routine := slices.ContainsFunc([]string{"SLF4J", "WARNING:", "Picked up ", "NOTE: Picked up ", "log4j:WARN"},
			func(prefix string) bool { return strings.HasPrefix(line, prefix) })
		if !routine && !strings.Contains(line, " VM warning: ") {
			kept.WriteString(line)
		}
	}
	return causes(kept.String())
}

// decidingEntry is the last entry that reports a failure with a stack trace, or else the last error.
// Shutting down often logs further exceptions, as warnings.
func decidingEntry(log string) string {
	var lastError string
	for _, entry := range slices.Backward(logEntries(log)) {
		heading, trace, _ := strings.Cut(entry, "\n")
		isError := strings.Contains(heading, " ERROR ")
		if (isError || strings.Contains(heading, "FAILED") || strings.Contains(heading, "Application failed")) && strings.Contains(trace, "\tat ") {
			return causes(entry)
		}
		if isError && lastError == "" {
			lastError = entry
		}
	}
	return causes(lastError)
}

// logEntries splits a log before each line that starts with a digit, as the time does in Flink's layouts.
func logEntries(log string) (entries []string) {
	start, at := 0, 0
	for line := range strings.Lines(log) {
		if line[0] >= '0' && line[0] <= '9' {
			entries, start = append(entries, log[start:at]), at
		}
		at += len(line)
	}
	return append(entries, log[start:])
}
