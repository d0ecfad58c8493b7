package hdfs

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

// web makes a WebHDFS call and follows its redirect: METHOD PATH QUERY [SIZE of the body]. In QUERY, ~ is the root.
func web(u *user, a arguments) (string, error) {
	target := url.URL{Scheme: "http", Host: u.site.Get("dfs.namenode.http-address"), Path: "/webhdfs/v1" + a[1]}
	target.RawQuery = strings.ReplaceAll(a[2], "~", u.root) + "&user.name=" + url.QueryEscape(u.name)
	hops := ""
	for address, body := target.String(), []byte(nil); ; body = content(*a.number(3, 10)) {
		request, err := http.NewRequestWithContext(context.Background(), a[0], address, bytes.NewReader(body))
		if err != nil {
			return "", err
		}
		request.Close = true
		response, err := http.DefaultTransport.RoundTrip(request)
		if err != nil {
			return "", err
		}
		data, err := io.ReadAll(response.Body)
		response.Body.Close()
		if hops += fmt.Sprint(response.StatusCode, " "); err != nil || response.StatusCode != http.StatusTemporaryRedirect {
			return hops + describeBody(data), err
		}
		address = response.Header.Get("Location")
	}
}

func describeBody(data []byte) string {
	var document map[string]any
	if len(data) == 0 {
		return ""
	} else if json.Unmarshal(data, &document) != nil {
		return fmt.Sprintf("%d bytes, crc %08x", len(data), crc32.ChecksumIEEE(data))
	}
	if thrown, ok := document["RemoteException"].(map[string]any); ok {
		message, _, _ := strings.Cut(fmt.Sprint(thrown["message"]), "\n\tat ")
		return fmt.Sprintf("%s: %s", thrown["javaClassName"], message)
	}
	sorted, _ := json.Marshal(document)
	return regexp.MustCompile(`"(fileId|snapshotID)":\d+|"(\w+Time)":\d{11,}`).ReplaceAllString(string(sorted), `"$1$2":…`)
}
