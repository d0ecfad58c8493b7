//go:build hadoop

// Package formats_test has Hadoop read what bobbin's codecs and SequenceFiles write, and the other way round.
package formats_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/integration/internal/clusters"
	"github.com/bobbin/bobbin/internal/codec"
	"github.com/bobbin/bobbin/internal/seqfile"
	"github.com/bobbin/bobbin/internal/writable"
)

const splits = 3

func texts() map[string][]byte {
	random := rand.New(rand.NewPCG(1, 2))
	var large []byte
	for len(large) < 2_000_000 {
		large = fmt.Appendf(large, "%x %d\n", random.Uint64(), random.IntN(100))
	}
	return map[string][]byte{
		"empty": nil, "small": []byte("one\n\nthree é\n"), "large": large,
		"repeated": bytes.Repeat([]byte("the same line, again and again.......\n"), 10_000), // Hadoop's bzip2 randomises it
	}
}

func record(i int, line []byte) (key, value []byte) {
	return binary.BigEndian.AppendUint32(nil, uint32(i)), writable.AppendBytes(nil, bytes.TrimSuffix(line, []byte("\n")))
}

func writeRecords(t *testing.T, text []byte, compression seqfile.Compression, c codec.Codec) []byte {
	var out bytes.Buffer
	w, err := seqfile.NewWriter(&out, seqfile.Header{
		KeyClass: "org.apache.hadoop.io.IntWritable", ValueClass: "org.apache.hadoop.io.Text", Compression: compression, CodecClass: c.Class,
	})
	require.NoError(t, err)
	w.BlockSize = 300_000
	count := 0
	for line := range bytes.Lines(text) {
		require.NoError(t, w.Append(record(count, line)))
		count++
	}
	require.NoError(t, w.Close())
	return out.Bytes()
}

// bobbinFiles are named TEXT.EXTENSION and TEXT.COMPRESSION.EXTENSION.seq. Hadoop has zstd only with its native library.
func bobbinFiles(t *testing.T, texts map[string][]byte) map[string][]byte {
	files := map[string][]byte{}
	for name, text := range texts {
		files[name+".NONE.seq"] = writeRecords(t, text, seqfile.None, codec.Codec{})
		for _, extension := range []string{".deflate", ".gz", ".bz2", ".snappy", ".lz4"} {
			c, _ := codec.ByExtension(extension)
			var out bytes.Buffer
			w := c.NewWriter(&out)
			_, err := w.Write(text)
			require.NoError(t, err)
			require.NoError(t, w.Close())
			files[name+extension] = out.Bytes()
			files[name+".BLOCK"+extension+".seq"] = writeRecords(t, text, seqfile.Block, c)
			if len(text) < 100 {
				files[name+".RECORD"+extension+".seq"] = writeRecords(t, text, seqfile.Record, c)
			}
		}
	}
	return files
}

// readSplit gives the text that falls to one split, and the count that Formats.java prints for it.
func readSplit(t *testing.T, name string, file []byte, split int) (text []byte, count int) {
	size := int64(len(file))
	start, end := size*int64(split)/splits, size*int64(split+1)/splits
	if strings.HasSuffix(name, ".bz2") {
		r, err := codec.NewSplitReader(bytes.NewReader(file), start, end)
		require.NoError(t, err)
		for buffer := make([]byte, 4096); ; {
			n, err := r.Read(buffer)
			if errors.Is(err, io.EOF) || r.PastEnd() {
				return text, len(text)
			}
			require.NoError(t, err, name)
			text = append(text, buffer[:n]...)
		}
	}
	r, err := seqfile.NewReader(bytes.NewReader(file), size)
	require.NoError(t, err, name)
	for r.Split(start, end); ; count++ {
		_, value, err := r.Next()
		if errors.Is(err, io.EOF) {
			return text, count
		}
		require.NoError(t, err, name)
		text = append(append(text, writable.NewDecoder(value).Bytes()...), '\n')
	}
}

func readAll(t *testing.T, name string, file []byte) (text []byte, counts []string) {
	if c, ok := codec.ByExtension(name); ok && !c.Splittable {
		text, err := io.ReadAll(c.NewReader(bytes.NewReader(file)))
		require.NoError(t, err, name)
		return text, nil
	}
	for split := range splits {
		part, count := readSplit(t, name, file, split)
		text, counts = append(text, part...), append(counts, fmt.Sprint(name, " ", split, " ", count))
	}
	return text, counts
}

func TestEachSideReadsTheOthersFiles(t *testing.T) {
	dir, texts := t.TempDir(), texts()
	files := bobbinFiles(t, texts)
	for folder, contents := range map[string]map[string][]byte{"plain": texts, "bobbin": files} {
		require.NoError(t, os.Mkdir(filepath.Join(dir, folder), 0o755))
		for name, data := range contents {
			require.NoError(t, os.WriteFile(filepath.Join(dir, folder, name), data, 0o644))
		}
	}
	printed := clusters.Real(t).Run(t, "hadoop", "testdata/Formats.java", dir).MustSucceed(t).Stdout

	var counts []string
	for name, own := range files {
		t.Run(name, func(t *testing.T) {
			_, perSplit := readAll(t, name, own)
			counts = append(counts, perSplit...)
			theirs, err := os.ReadFile(filepath.Join(dir, "hadoop", name))
			require.NoError(t, err)
			text, _ := readAll(t, name, theirs)
			plain, _, _ := strings.Cut(name, ".")
			assert.True(t, bytes.Equal(texts[plain], text))
		})
	}
	shown := clusters.Real(t).Run(t, "bobbin", "fs", "-text", "file:"+dir+"/hadoop/small.RECORD.lz4.seq").MustSucceed(t)
	assert.Equal(t, "0\tone\n1\t\n2\tthree é\n", shown.Stdout)
	assert.ElementsMatch(t, strings.Split(strings.TrimSpace(printed), "\n"), counts, "what falls to each split")
}
