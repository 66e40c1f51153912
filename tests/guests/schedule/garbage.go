// Goroutines on four processors build trees and JSON, so that the garbage collector runs often.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"strconv"
)

type tree struct {
	Name        string
	Left, Right *tree
	padding     [512]byte
}

func grow(depth int) *tree {
	if depth == 0 {
		return nil
	}
	return &tree{Name: strconv.Itoa(depth), Left: grow(depth - 1), Right: grow(depth - 1)}
}

func main() {
	runtime.GOMAXPROCS(4)
	rounds, _ := strconv.Atoi(os.Args[1])
	sizes := make(chan int)
	for worker := 0; worker < 8; worker++ {
		go func() {
			size := 0
			for i := 0; i < rounds; i++ {
				text, _ := json.Marshal(grow(10))
				size += len(text)
			}
			sizes <- size
		}()
	}
	sum := 0
	for worker := 0; worker < 8; worker++ {
		sum += <-sizes
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	fmt.Println(sum, stats.NumGC > 0)
}
