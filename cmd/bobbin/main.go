// Bobbin is Hadoop in one small binary, for testing and debugging job submission.
package main

import (
	"os"

	"github.com/bobbin/bobbin/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
