// Words is a native streaming mapper, which counts each word once for the aggregate reducer.
package main

import (
	"bufio"
	"fmt"
	"os"
)

func main() {
	words := bufio.NewScanner(os.Stdin)
	for words.Split(bufio.ScanWords); words.Scan(); {
		fmt.Printf("LongValueSum:%s\t1\n", words.Text())
	}
}
