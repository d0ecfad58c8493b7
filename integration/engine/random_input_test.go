//go:build hadoop

package engine

import (
	"bytes"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"strconv"

	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/integration/internal/clusters"
	"github.com/bobbin/bobbin/internal/codec"
	"github.com/bobbin/bobbin/internal/record"
	"github.com/bobbin/bobbin/internal/seqfile"
)

// codecs leaves out zstd, for which Hadoop needs its native library.
func codecs() (all []codec.Codec) {
	for _, extension := range []string{".gz", ".deflate", ".bz2", ".snappy", ".lz4"} {
		found, _ := codec.ByExtension(extension)
		all = append(all, found)
	}
	return all
}

func (j *randomJob) writeFile(name string, data []byte) {
	j.blockSize = max(j.blockSize, 1+len(data)/j.splitsPerFile)
	j.set("fs.local.block.size", j.blockSize)
	require.NoError(j.t, os.MkdirAll(j.Input[0], 0o700))
	require.NoError(j.t, os.WriteFile(filepath.Join(j.Input[0], name), data, 0o600))
}

func repeat(count int, line func() string) (text []byte) {
	for range count {
		text = append(text, line()...)
	}
	return text
}

// writeText writes one file if the parts show the order of the splits, since a local folder is listed in no fixed order.
func (j *randomJob) writeText(mostLines int, line func() string) {
	files := 1 + j.IntN(2)
	if j.Settings["mapreduce.job.reduces"] == "0" {
		files = 1
		j.splitsPerFile = 1 + j.IntN(8)
	}
	for i := range files {
		name, text := strconv.Itoa(i), repeat(j.IntN(mostLines), line)
		if j.InputFormat != lib+"NLineInputFormat" && j.oneIn(3) {
			format := pick(j, codecs()...)
			var packed bytes.Buffer
			writer := format.NewWriter(&packed)
			_, err := writer.Write(text)
			require.NoError(j.t, err)
			require.NoError(j.t, writer.Close())
			name, text = name+format.Extension, packed.Bytes()
		}
		j.writeFile(name, text)
	}
}

func (j *randomJob) writeBzip2Blocks(line func() string) {
	bzip2 := clusters.Command(j.t, "bzip2", "-1")
	bzip2.Stdin = bytes.NewReader(repeat(25000, line))
	j.splitsPerFile = 2 + j.IntN(6)
	j.writeFile("a.bz2", []byte(clusters.Run(j.t, bzip2).MustSucceed(j.t).Stdout))
}

// writeSequenceFiles gives equal keys equal values.
func (j *randomJob) writeSequenceFiles() (key, value record.Type, _ seqfile.Compression) {
	types := []record.Type{
		record.Text, record.Text, record.Bytes, record.Boolean, record.Byte, record.Int, record.Long,
		record.VInt, record.VLong, record.Float, record.Double,
	}
	key, value = pick(j, types...), pick(j, append(types, record.Null, record.Short)...)
	var file bytes.Buffer
	header := seqfile.Header{KeyClass: key.Class(), ValueClass: value.Class()}
	if j.oneIn(2) {
		header.Compression, header.CodecClass = pick(j, seqfile.Record, seqfile.Block), pick(j, codecs()...).Class
	}
	writer, err := seqfile.NewWriter(&file, header)
	require.NoError(j.t, err)
	writer.BlockSize = 500
	for range j.IntN(400) {
		k := serialized(key, j.Int64N(2000)-1000, j.word())
		sum := crc32.ChecksumIEEE(k)
		require.NoError(j.t, writer.Append(k, serialized(value, int64(int16(sum)), strconv.Itoa(int(sum)))))
	}
	require.NoError(j.t, writer.Close())
	j.writeFile("a", file.Bytes())
	return key, value, header.Compression
}

func serialized(t record.Type, n int64, text string) []byte {
	switch t {
	case record.Text, record.Bytes:
		return t.AppendSerialized(nil, []byte(text))
	case record.Boolean:
		n &= 1
	case record.Float:
		t, n = record.Int, int64(math.Float32bits(float32(n)/8))
	case record.Double:
		t, n = record.Long, int64(math.Float64bits(float64(n)*math.Pow(2, float64(n%20))))
	}
	return t.AppendSerialized(nil, record.AppendInteger(nil, n))
}
