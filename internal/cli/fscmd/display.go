package fscmd

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/internal/codec"
	"github.com/bobbin/bobbin/internal/record"
	"github.com/bobbin/bobbin/internal/seqfile"
)

const (
	kilobyte  = 1024
	gzipMagic = "\x1f\x8b"
	avroMagic = "Obj\x01"
)

// reading visits a file while it is open.
func (s *shell) reading(visit func(item, fs.File) error) func(item) error {
	return fileOnly(func(it item) error {
		file, err := s.open(it)
		if err != nil {
			return err
		}
		defer file.Close()
		return visit(it, file)
	})
}

// eachOpen visits the files that the arguments match.
func (s *shell) eachOpen(args []string, visit func(item, fs.File) error) error {
	s.eachIn(s.withData(s.expandAll(args)), existing(s.reading(visit)))
	return nil
}

// printFrom avoids bufio's ReadFrom, which would keep one file's failure as a failure of the output.
func (s *shell) printFrom(r io.Reader) (int64, error) { return io.Copy(struct{ io.Writer }{s.out}, r) }

func (s *shell) cat(args []string) error {
	return s.eachOpen(args, func(_ item, file fs.File) error {
		_, err := s.printFrom(file)
		return err
	})
}

func (s *shell) head(args []string) error {
	it, err := s.literal(args[0])
	if err != nil {
		return err
	}
	return existing(s.reading(func(_ item, file fs.File) error {
		_, err := s.printFrom(io.LimitReader(file, kilobyte))
		return err
	}))(it)
}

func (s *shell) tail(args []string) error {
	pause, err := strconv.ParseUint(cmp.Or(s.options["s"], "0"), 10, 32)
	if err != nil {
		return misusef("For input string: %q", s.options["s"])
	}
	it, err := s.literal(args[0])
	offset := max(it.Length-kilobyte, 0)
	printRest := existing(s.reading(func(_ item, file fs.File) error {
		size, err := file.Seek(0, io.SeekEnd)
		if err != nil {
			return err
		}
		if offset, err = file.Seek(min(offset, size), io.SeekStart); err != nil {
			return err
		}
		printed, err := s.printFrom(file)
		offset += printed
		return err
	}))
	for err == nil {
		if err = printRest(it); err != nil || !s.options.has("f") {
			break
		}
		err = s.sleep(time.Duration(cmp.Or(pause, 5000)) * time.Millisecond)
	}
	return err
}

func (s *shell) text(args []string) error {
	return s.eachOpen(args, func(it item, file fs.File) error {
		if err := s.printText(it, file); err != nil {
			return fmt.Errorf("`%s': %w", it.shown, err)
		}
		return nil
	})
}

// printText knows gzip and SequenceFiles by their first bytes, and other compression by the name.
func (s *shell) printText(it item, file fs.File) error {
	buffered, name := bufio.NewReader(file), it.Path.Name()
	switch magic, _ := buffered.Peek(len(avroMagic)); { // a failure comes again with the next read
	case bytes.HasPrefix(magic, []byte(seqfile.Magic)):
		return s.printRecords(file, it.Length)
	case string(magic) == avroMagic:
		return errors.New("bobbin cannot print Avro files")
	case bytes.HasPrefix(magic, []byte(gzipMagic)):
		name = ".gz"
	}
	var text io.Reader = buffered
	if c, compressed := codec.ByExtension(name); compressed && it.Length > 0 {
		text = c.NewReader(buffered)
	}
	_, err := s.printFrom(text)
	return err
}

func (s *shell) printRecords(file fs.File, size int64) error {
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	records, err := seqfile.NewReader(file, size)
	if err != nil {
		return err
	}
	keys, keyErr := record.TypeOf(records.KeyClass)
	values, valueErr := record.TypeOf(records.ValueClass)
	err = cmp.Or(keyErr, valueErr)
	for err == nil {
		var key, value []byte
		if key, value, err = records.Next(); err == nil {
			err = cmp.Or(s.printWritable(keys, key, '\t'), s.printWritable(values, value, '\n'))
		} else if err == io.EOF { //nolint:errorlint // a wrapped EOF is a lost connection
			return nil
		}
	}
	return err
}

func (s *shell) printWritable(kind record.Type, serialized []byte, end byte) error {
	value, err := kind.AppendDeserialized(nil, serialized)
	if err == nil {
		_, err = s.out.Write(append(kind.AppendString(s.out.AvailableBuffer(), value), end))
	}
	return err
}

func (s *shell) checksum(args []string) error {
	askEach(s, s.expandAll(args), func(it item) (fs.Checksum, error) {
		switch {
		case it.IsDir:
			return fs.Checksum{}, it.fail(isDirectory)
		case it.Path.IsLocal():
			return fs.Checksum{Algorithm: "NONE"}, nil
		}
		return s.files.Checksum(s.ctx, it.Path)
	}, func(it item, sum fs.Checksum) {
		text := sum.Algorithm
		if !it.Path.IsLocal() {
			text += "\t" + sum.Hex
		}
		if s.options.has("v") {
			text += fmt.Sprint("\tBlockSize=", it.BlockSize)
		}
		s.emit(struct {
			Path fs.Path `json:"path"`
			fs.Checksum
		}{it.Path, sum}, "%s\t%s\n", it.shown, text)
	})
	return nil
}
