// Wordcount counts words with a MapReduce job written in Go. It runs in-process, or on the cluster that
// HADOOP_CONF_DIR names.
//
//	go run ./examples/wordcount INPUT OUTPUT
package main

import (
	"context"
	"log"
	"os"
	"os/signal"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/submitter"
)

var wordCount = &mapreduce.Go[string, int, string, int]{
	Map: func(_ *mapreduce.Task, line string, emit func(string, int)) error {
		for start, i := 0, 0; i <= len(line); i++ {
			if i < len(line) && !isSpace(line[i]) {
				continue
			}
			if i > start {
				emit(line[start:i], 1)
			}
			start = i + 1
		}
		return nil
	},
	Combine: func(a, b int) int { return a + b },
	Reduce: func(_ *mapreduce.Task, word string, counts *mapreduce.Values[int], emit func(string, int)) error {
		total := 0
		for count := range counts.All() {
			total += count
		}
		emit(word, total)
		return nil
	},
}

// isSpace cuts words where Hadoop's own example does. strings.Fields would also cut at Unicode's spaces.
func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\f' }

func main() {
	mapreduce.Main(wordCount)
	if len(os.Args) != 3 {
		log.Fatal("usage: wordcount INPUT OUTPUT")
	}
	if err := run(&mapreduce.Job{Name: "word count", Input: os.Args[1:2], Output: os.Args[2], Code: wordCount}); err != nil {
		log.Fatal(err)
	}
}

func run(job *mapreduce.Job) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	site, err := conf.FromEnv()
	if err != nil {
		return err
	}
	client, err := submitter.New(site, submitter.WithLog(os.Stderr))
	if err != nil {
		return err
	}
	defer client.Close()
	_, err = client.Run(ctx, job)
	return err
}
