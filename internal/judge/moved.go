package judge

func (p Profile) Bracket() Capacity { return p.Best.Capacity }
