// Package control calls an emulator's control API.
package control

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/internal/limit"
)

const (
	patience    = 30 * time.Second
	maxResponse = 64 << 20
)

// URL is that of the emulator that the site files name, or with no site files BOBBIN_URL. It is "" for a real cluster.
func URL(site *conf.Conf) string {
	if site.Dir() == "" && !site.IsSet(emulator.URLKey) && !site.IsSet("yarn.resourcemanager.address") {
		return os.Getenv("BOBBIN_URL")
	}
	return site.Get(emulator.URLKey)
}

// Call sends body to a path below /bobbin/, and reads the answer into result.
func Call(ctx context.Context, url, method, path string, body map[string]string, result any) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	encoded, _ := json.Marshal(body) // strings always encode
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(url, "/")+"/bobbin/"+path, bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := limit.ReadAll(response.Body, response.ContentLength, maxResponse)
	if err != nil {
		return fmt.Errorf("the answer of %s: %w", url, err)
	}
	var refusal struct{ Error string }
	if response.StatusCode != http.StatusOK {
		result = &refusal
	}
	if json.Unmarshal(answer, result) != nil || response.StatusCode != http.StatusOK {
		return errors.New(cmp.Or(refusal.Error, fmt.Sprintf("%s does not answer as an emulator does (%s)", url, response.Status)))
	}
	return nil
}
