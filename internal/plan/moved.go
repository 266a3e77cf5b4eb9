package plan

import "infercard/internal/results"

// IsOpen gives way to LoadKind.
func (p Profile) IsOpen() bool { return p.LoadKind().Open }

// IsPaused gives way to LoadKind.
func (p Profile) IsPaused() bool { return p.LoadKind() == results.PeopleLoad }

// IsTimed gives way to LoadKind.
func (p Profile) IsTimed() bool { return p.LoadKind() == results.SpeedLoad }
