package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// tarOf takes entries such as "name=content", "name->symbolic link" and "name=>hard link".
func tarOf(t testing.TB, entries ...string) []byte {
	var data bytes.Buffer
	w := tar.NewWriter(&data)
	for _, entry := range entries {
		if name, target, ok := strings.Cut(entry, "->"); ok {
			require.NoError(t, w.WriteHeader(&tar.Header{Name: name, Linkname: target, Typeflag: tar.TypeSymlink}))
		} else if name, target, ok := strings.Cut(entry, "=>"); ok {
			require.NoError(t, w.WriteHeader(&tar.Header{Name: name, Linkname: target, Typeflag: tar.TypeLink}))
		} else {
			name, content, _ := strings.Cut(entry, "=")
			require.NoError(t, w.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))}))
			_, err := w.Write([]byte(content))
			require.NoError(t, err)
		}
	}
	require.NoError(t, w.Close())
	return data.Bytes()
}

func zipOf(t testing.TB, entries ...string) []byte {
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	for _, entry := range entries {
		name, content, _ := strings.Cut(entry, "=")
		file, err := w.Create(name)
		require.NoError(t, err)
		_, err = file.Write([]byte(content))
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return data.Bytes()
}

func gzipped(t testing.TB, plain []byte) []byte {
	var data bytes.Buffer
	w := gzip.NewWriter(&data)
	_, err := w.Write(plain)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return data.Bytes()
}

// unpacked lists the files that an archive gives, and checks that nothing else appeared.
func unpacked(t *testing.T, name string, data []byte, pattern string) ([]string, error) {
	base := t.TempDir()
	file, dir := filepath.Join(base, name), filepath.Join(base, "out")
	require.NoError(t, os.WriteFile(file, data, 0o600))
	err := unpack(t.Context(), file, dir, pattern, limits{entries: 10, bytes: 1000, ratio: 2})
	beside, _ := os.ReadDir(base)
	if err != nil {
		require.Len(t, beside, 1)
		return nil, err
	}
	require.Len(t, beside, 2)
	var files []string
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if content, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
			files = append(files, name+"="+string(content))
		}
		return err
	})
	return files, err
}

func TestUnpack(t *testing.T) {
	for name, c := range map[string]struct {
		data    []byte
		pattern string
		want    []string
	}{
		"a.ZIP":   {zipOf(t, "d/", "d/a=1", "/b=2"), "ignored", []string{"b=2", "d/a=1"}},
		"a.tar":   {tarOf(t, "./a=old", "a=new", "d/e/f=>a"), "", []string{"a=new", "d/e/f=new"}},
		"a.tgz":   {gzipped(t, tarOf(t, "a=1")), "", []string{"a=1"}},
		"all.jar": {zipOf(t, "META-INF/MANIFEST.MF=m", "A.class=a"), "", []string{"A.class=a"}},
		"job.jar": {zipOf(t, "A.class=a", "lib/b.jar=b", "x/lib/c=c"), "(?:classes/|lib/).*", []string{"lib/b.jar=b"}},
	} {
		files, err := unpacked(t, name, c.data, c.pattern)
		require.NoError(t, err, name)
		assert.Equal(t, c.want, files, name)
	}
}

func TestRefusals(t *testing.T) {
	whole := gzipped(t, tarOf(t, "a=1"))
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"parent.zip":   {zipOf(t, "../evil=1"), "outside of the folder"},
		"parent.tar":   {tarOf(t, "a/../../evil=1"), "outside of the folder"},
		"absolute.tar": {tarOf(t, "a->/etc"), "outside of the folder"},
		"up.tar":       {tarOf(t, "a->.."), "outside of the folder"},
		"hard.tar":     {tarOf(t, "a=>../hard.tar"), "escapes"},
		"bomb.zip":     {zipOf(t, "a="+strings.Repeat("0", 5000)), "expands to more than"},
		"many.tar":     {tarOf(t, strings.Split("a b c d e f g h i j k", " ")...), "more than 10 entries"},
		"deep.zip":     {zipOf(t, strings.Repeat("a/", 200)+"a=1"), "folders deep"},
		"cut.tgz":      {whole[:len(whole)-4], "unexpected EOF"},
		"text.jar":     {[]byte("words"), ErrNotZip.Error()},
	} {
		_, err := unpacked(t, name, c.data, "")
		assert.ErrorContains(t, err, c.want, name)
	}
}

func FuzzUnpack(f *testing.F) {
	f.Add(tarOf(f, "d/a=1", "b->d/a", "c=>d/a"), true)
	f.Add(zipOf(f, "d/a=1"), false)
	f.Fuzz(func(t *testing.T, data []byte, isTar bool) {
		_, _ = unpacked(t, map[bool]string{true: "a.tar", false: "a.zip"}[isTar], data, "")
	})
}
