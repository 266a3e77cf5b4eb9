package render

import "infercard/internal/board"

const frontPageDescription = "Which machine serves your model most cheaply, for your workload and your load."

func (s *site) writeFront(_ []*board.Digest, _ []placedBoard, _ []board.Task) error {
	intro := s.notes["index.html"].html
	return s.writePage("empty.html", page{Path: "index.html", Description: frontPageDescription, Data: intro})
}
