// Package limit reads input that may be larger than anyone should hold in memory.
package limit

import (
	"fmt"
	"io"
	"os"
)

// Error is the limit, in bytes, that some input was past.
type Error int64

func (e Error) Error() string {
	return fmt.Sprintf("larger than the limit of %g MB", float64(e)/(1<<20))
}

// ReadAll fails with an Error once r has given more than most bytes, or at once if the size that it declares is more.
// Without a declared size, pass 0.
func ReadAll(r io.Reader, declared, most int64) ([]byte, error) {
	if declared > most {
		return nil, Error(most)
	}
	data, err := io.ReadAll(io.LimitReader(r, most+1))
	if int64(len(data)) > most {
		return nil, Error(most)
	}
	return data, err
}

// ReadFile is os.ReadFile with a limit, which also holds for a pipe or a device.
func ReadFile(name string, most int64) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	data, err := ReadAll(file, info.Size(), most)
	if err == Error(most) { //nolint:errorlint // the file's own errors name it already
		err = fmt.Errorf("%s is %w", name, err)
	}
	return data, err
}
