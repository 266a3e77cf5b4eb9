package results

import (
	"sync"

	"github.com/apache/arrow-go/v18/arrow/memory"
)

// pageBufferBytes is what the Parquet library takes to open a column, however small that is.
const pageBufferBytes = 16 << 10

var pageBuffers = sync.Pool{New: func() any { return new([pageBufferBytes]byte) }}

// reusingAllocator uses those buffers again. They would be half of all that reading a run allocates.
type reusingAllocator struct{ *memory.GoAllocator }

func (a reusingAllocator) Allocate(size int) []byte {
	if size != pageBufferBytes {
		return a.GoAllocator.Allocate(size)
	}
	buffer := pageBuffers.Get().(*[pageBufferBytes]byte)
	clear(buffer[:])
	return buffer[:]
}

func (reusingAllocator) Free(buffer []byte) {
	if len(buffer) == pageBufferBytes {
		pageBuffers.Put((*[pageBufferBytes]byte)(buffer))
	}
}
