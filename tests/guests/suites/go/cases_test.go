package cases

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

var started time.Time

func TestMain(m *testing.M) {
	unwanted(1000 + len(os.Getenv("MORE_SET_UP")))
	started = time.Now()
	if os.Getenv("CHILD") != "" {
		return
	}
	status := m.Run()
	if os.Getenv("BAD_TEARDOWN") != "" {
		status = 7
	}
	os.Exit(status)
}

func TestPasses(t *testing.T) {
	t.Run("inner", func(t *testing.T) { unwanted(10) })
	fmt.Println("the test ran")
}

func TestFails(t *testing.T) { t.Error("wrong") }

func plain(b *testing.B) {
	for i := 0; i < b.N; i++ {
		work(100)
	}
}

func BenchmarkPlain(b *testing.B) { plain(b) }

func BenchmarkSetUp(b *testing.B) {
	unwanted(1000)
	large()
	b.ResetTimer()
	for i := 0; i < b.N; i++ {
		small()
	}
}

var ready bool

func BenchmarkSetUpOnce(b *testing.B) {
	if !ready {
		ready = true
		child := exec.Command(os.Args[0])
		child.Env = []string{"CHILD=1"}
		if err := child.Run(); err != nil {
			b.Fatal(err)
		}
		b.ResetTimer()
	}
	plain(b)
}

func BenchmarkPaused(b *testing.B) {
	b.StopTimer()
	unwanted(1000)
	b.ResetTimer()
	b.Cleanup(func() { unwanted(10) })
	for i := 0; i < b.N; i++ {
		large()
		b.StartTimer()
		small()
		work(100)
		b.StopTimer()
	}
}

func BenchmarkLarge(b *testing.B) {
	for i := 0; i < b.N; i++ {
		large()
	}
}

func BenchmarkParent(b *testing.B) {
	fmt.Println("the parent ran")
	for _, trips := range []int{10, 1000} {
		unwanted(1000)
		b.Run(strconv.Itoa(trips), func(b *testing.B) {
			for i := 0; i < b.N; i++ {
				work(trips)
			}
		})
	}
	b.Run("inner", func(b *testing.B) {
		b.Run("odd name [é]*", plain)
		b.Run("twice", plain)
		b.Run("twice", plain)
	})
}

func BenchmarkParallel(b *testing.B) {
	b.SetParallelism(3)
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			work(100)
		}
	})
}

// A goroutine that ends while it is locked takes its thread with it.
func BenchmarkMoves(b *testing.B) {
	runtime.LockOSThread()
	for i := 0; i < b.N; i++ {
		small()
	}
}

func descend(depth int) {
	if depth == 0 {
		work(100)
	} else {
		descend(depth - 1)
	}
}

func BenchmarkDeep(b *testing.B) {
	for i := 0; i < b.N; i++ {
		descend(1000)
	}
}

var kept any

func BenchmarkMaps(b *testing.B) {
	for i := 0; i < b.N; i++ {
		table := map[string][]byte{}
		for key := 0; key < 1000; key++ {
			table[strconv.Itoa(key)] = make([]byte, 2000)
		}
		for key := range table {
			delete(table, key)
		}
		kept = table
	}
}

func BenchmarkChannels(b *testing.B) {
	first, second := make(chan int), make(chan int)
	go func() {
		for i := 0; i < 100*b.N; i++ {
			select {
			case first <- i:
			case second <- i:
			}
		}
	}()
	for i := 0; i < 100*b.N; i++ {
		select {
		case <-first:
			work(1)
		case <-second:
			work(20)
		}
	}
}

func BenchmarkClock(b *testing.B) {
	unwanted(1000 + len(os.Getenv("MORE_SET_UP")))
	fmt.Println("seeds:", started.UnixNano(), time.Now().UnixNano())
	before := time.Now().Round(0)
	if time.Sleep(5 * time.Millisecond); time.Now().Round(0).Sub(before) < 4*time.Millisecond {
		b.Fatal("the calendar stood still")
	}
	b.ResetTimer()
	plain(b)
}

var nowhere *int

func BenchmarkBad(b *testing.B) {
	b.Run("skips", func(b *testing.B) { b.Skip("no data") })
	b.Run("fatal", func(b *testing.B) { b.Fatalf("got %d", 3) })
	b.Run("error", func(b *testing.B) { b.Error("wrong"); plain(b) })
	b.Run("late", func(b *testing.B) {
		if plain(b); b.N > 1 {
			b.Fatal("second pass")
		}
	})
	b.Run("panics", func(b *testing.B) { panic("on purpose") })
	b.Run("between", plain)
	b.Run("faults", func(b *testing.B) { work(*nowhere) })
	b.Run("exits", func(b *testing.B) { os.Exit(0) })
	b.Run("leaves", func(b *testing.B) { runtime.Goexit() })
	b.Run("parallel", func(b *testing.B) { b.RunParallel(func(*testing.PB) { b.Error("inside") }) })
	b.Run("parent", func(b *testing.B) {
		b.Run("first", plain)
		os.Exit(3)
	})
	b.Run("last", plain)
	b.Run("cleanup", func(b *testing.B) { b.Cleanup(func() { b.Error("untidy") }) })
}

// Neither ends unless the runtime's monitor takes the processor from a goroutine.
func BenchmarkStuck(b *testing.B) {
	b.Run("spins", func(b *testing.B) {
		b.StopTimer()
		var done int32
		go atomic.StoreInt32(&done, 1)
		for atomic.LoadInt32(&done) == 0 {
		}
		b.StartTimer()
		plain(b)
	})
	b.Run("blocks", func(b *testing.B) {
		var pipe [2]int
		syscall.Pipe(pipe[:])
		time.AfterFunc(time.Millisecond, func() { syscall.Write(pipe[1], []byte{1}) })
		syscall.Read(pipe[0], []byte{0})
		plain(b)
	})
}
