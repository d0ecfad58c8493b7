package sorter

import (
	"fmt"
	"os"
)

// spool is a log of bytes whose start is in memory, so that a small job touches no disk.
type spool struct {
	dir         func() (string, error)
	memoryLimit int
	memory      []byte
	file        *os.File
	size        int64
}

func (s *spool) write(data []byte) error {
	if s.file == nil && len(s.memory)+len(data) <= s.memoryLimit {
		s.memory = append(s.memory, data...)
	} else if err := s.writeFile(data); err != nil {
		return fmt.Errorf("Spill failed: %w", err)
	}
	s.size += int64(len(data))
	return nil
}

func (s *spool) writeFile(data []byte) error {
	if s.file == nil {
		dir, err := s.dir()
		if err != nil {
			return err
		}
		if s.file, err = os.CreateTemp(dir, "spill"); err != nil {
			return err
		}
		// Without a name the file goes with the process, however that ends. Windows refuses; there it goes with dir.
		_ = os.Remove(s.file.Name())
	}
	_, err := s.file.WriteAt(data, s.size-int64(len(s.memory)))
	return err
}

func (s *spool) readAt(data []byte, offset int64) error {
	if offset < int64(len(s.memory)) {
		n := copy(data, s.memory[offset:])
		data, offset = data[n:], offset+int64(n)
	}
	if len(data) == 0 {
		return nil
	}
	if _, err := s.file.ReadAt(data, offset-int64(len(s.memory))); err != nil {
		return fmt.Errorf("read a spill file: %w", err)
	}
	return nil
}

func (s *spool) close() {
	if s.file != nil {
		s.file.Close()
	}
}
