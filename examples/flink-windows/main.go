// Flink-windows shows why Flink's own client fails from Windows (FLINK-17858), and the cure. It needs only Go:
//
//	go run ./examples/flink-windows
//
// The cluster is the emulator with a stub in place of the JobManager, which looks for the main class as a Linux node's JVM
// would. So the Flink that is shipped can be a skeleton: a jar with one empty class.
package main

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/submitter/flink"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "flink-skeleton")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	job := flink.Job{Jar: filepath.Join(dir, "job.jar"), MainClass: "Job"}
	err = errors.Join(
		writeJar(job.Jar, "Job.class"),
		writeJar(filepath.Join(dir, "lib", "flink-dist-1.20.3.jar"), "org/apache/flink/yarn/entrypoint/YarnApplicationClusterEntryPoint.class"))
	if err != nil {
		return err
	}
	config, err := flink.LoadConfig(flink.Installation{LibDir: filepath.Join(dir, "lib")})
	if err != nil {
		return err
	}
	cluster, err := emulator.Start(ctx, emulator.Config{Stubs: []emulator.Stub{{Name: "flink", Life: emulator.Finishes}}})
	if err != nil {
		return err
	}
	defer cluster.Close()

	fmt.Println("As Flink's client submits from Windows:")
	if err := submit(ctx, cluster, config, job, flink.MimicWindowsClient()); err != nil {
		return err
	}
	fmt.Println("\nAs bobbin submits from any OS:")
	return submit(ctx, cluster, config, job)
}

// submit prints what was sent, and what the node made of it.
func submit(ctx context.Context, cluster *emulator.Cluster, config *flink.Config, job flink.Job, options ...flink.Option) error {
	client, err := flink.New(cluster.Conf(), config, options...)
	if err != nil {
		return err
	}
	defer client.Close()

	outcome := "The node found the JobManager's main class."
	_, err = client.RunApplication(ctx, job)
	if failed, ok := errors.AsType[*flink.FailedError](err); ok {
		outcome = failed.Log
	} else if err != nil {
		return err
	}
	sent := cluster.Submissions()
	fmt.Printf("CLASSPATH=%.82s…\n%s\n", sent[len(sent)-1].Master.Environment["CLASSPATH"], outcome)
	return nil
}

func writeJar(path, class string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	jar := zip.NewWriter(file)
	_, err = jar.Create(class)
	return errors.Join(err, jar.Close(), file.Close())
}
