package mapreduce

import (
	"bufio"
	"context"
	"errors"
	"io"

	"github.com/bobbin/bobbin/hadoop/fs"
)

// cutByLines gives each map a number of lines. Like NLineInputFormat, it counts the line ends of a file as it is
// stored, compressed or not.
func (s *splitter) cutByLines(ctx context.Context, inputs []fs.Status) error {
	linesPerMap := s.settings.Int("mapreduce.input.lineinputformat.linespermap", 1)
	for _, input := range inputs {
		file, err := s.files.Open(ctx, input.Path)
		if err != nil {
			return err
		}
		err = s.cutFileByLines(input.Path.String(), bufio.NewReaderSize(file, 64<<10), linesPerMap)
		file.Close()
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *splitter) cutFileByLines(path string, text *bufio.Reader, linesPerMap int) error {
	var begin, end int64
	cut := func() error {
		// Both edges move back one byte, because a reader skips the line in which it starts and finishes the one at its end.
		start := max(0, begin-1)
		begin = end
		return s.add(nil, FileRange{Path: path, Start: start, Length: end - 1 - start})
	}
	for lines := 0; ; {
		length, err := skipLine(text)
		if end += length; errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if lines++; lines == linesPerMap {
			if err := cut(); err != nil {
				return err
			}
			lines = 0
		}
	}
	if end > begin {
		return cut()
	}
	return nil
}

// skipLine reads past the next LF, CR or CRLF, and returns the number of bytes.
func skipLine(text *bufio.Reader) (length int64, err error) {
	for {
		b, err := text.ReadByte()
		if err != nil {
			return length, err
		}
		if length++; b == '\n' {
			return length, nil
		}
		if b == '\r' {
			if next, err := text.Peek(1); err != nil || next[0] != '\n' {
				return length, err
			}
		}
	}
}
