//go:build go1.24

package cases

import "testing"

func BenchmarkLoop(b *testing.B) {
	unwanted(1000)
	large()
	for b.Loop() {
		small()
		b.StopTimer()
		unwanted(10)
		b.StartTimer()
		work(100)
	}
	unwanted(b.N)
}
