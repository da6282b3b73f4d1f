package main

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
)

func main() {
	data, _ := io.ReadAll(os.Stdin)
	fmt.Printf("%x\n", sha256.Sum256(data))
}
