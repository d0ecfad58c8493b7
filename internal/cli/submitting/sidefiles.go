package submitting

import (
	"fmt"
	"os"
	"strings"

	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/internal/cli/command"
)

// NewJob starts a job from the three lists of files among the generic options.
func NewJob(generic command.Generic) (*mapreduce.Job, error) {
	job := &mapreduce.Job{}
	for list, text := range map[*[]string]string{&job.Files: generic.Files, &job.Archives: generic.Archives, &job.LibJars: generic.LibJars} {
		if text == "" {
			continue
		}
		*list = strings.Split(text, ",")
		for _, uri := range *list {
			if err := checkSideFile(uri); err != nil {
				return nil, err
			}
		}
	}
	return job, nil
}

// checkSideFile looks for a local file before anything starts, as GenericOptionsParser does.
func checkSideFile(uri string) error {
	file, err := mapreduce.ParseSideFile(uri)
	if err != nil {
		return err
	}
	if path := file.Local().Path; path.IsLocal() && path.Name() != "*" {
		if _, err := os.Stat(path.OSPath()); os.IsNotExist(err) {
			return fmt.Errorf("File %s does not exist", path)
		}
	}
	return nil
}
