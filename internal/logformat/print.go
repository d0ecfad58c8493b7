package logformat

import (
	"fmt"
	"io"
	"strings"
)

// TimeLayout is that of Hadoop's Times.format.
const TimeLayout = "Mon Jan 02 15:04:05 -0700 2006"

// ContentsMark is the last line before a printed log's bytes.
const ContentsMark = "LogContents:\n"

// Frame is what Hadoop prints round a log (LogToolUtils).
type Frame struct {
	Container, Node, Name, Modified string
	Size                            int64
	Aggregated, Running             bool
}

// Header comes before the log.
func (f Frame) Header() string {
	title, kind := "Container: "+f.Container+" on "+f.Node, "LOCAL"
	if f.Aggregated {
		kind = "AGGREGATED"
	}
	return fmt.Sprintf("%s\nLogAggregationType: %s\n%s\nLogType:%s\nLogLastModifiedTime:%s\nLogLength:%d\n%s",
		title, kind, strings.Repeat("=", len(title)), f.Name, f.Modified, f.Size, ContentsMark)
}

// footer comes after it.
func (f Frame) footer() string {
	end := "End of LogType:" + f.Name
	stars := "\n" + strings.Repeat("*", len(end)+50) + "\n\n"
	switch {
	case f.Aggregated:
		return "\n" + end + stars
	case f.Running:
		return end + ".This log file belongs to a running container (" + f.Container + ") and so may not be complete." + stars
	}
	return end + "." + stars
}

// Part is the part of a log that a limit selects: the first bytes, or for a negative limit the last.
func Part(size, limit int64) (offset, length int64) {
	if limit >= 0 {
		return 0, min(size, limit)
	}
	offset = max(size+limit, 0)
	return offset, size - offset
}

// Print writes content in its frame.
func (f Frame) Print(out io.Writer, content io.Reader) error {
	_, err := io.Copy(out, io.MultiReader(strings.NewReader(f.Header()), content, strings.NewReader(f.footer())))
	return err
}
