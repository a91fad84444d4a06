package guard

import "gh-safe/internal/guard/effect"

// The sandbox masks files with device nodes, which git cannot index.
func blanketAdd() rule {
	return rule{
		name:   BlanketAdd,
		denies: "git add -A",
		allows: "git add -u",
		check: func(s *scene, e effect.Effect) *Denial {
			stage, ok := e.(effect.StageAll)
			if !ok || !s.sandboxed() {
				return nil
			}
			return deny("%s takes the whole tree, where the sandbox masks files with device nodes that git cannot index", stage.By).
				hint("name the files: git add PATH..., or git add -u for those that git tracks; then git commit without -a")
		},
	}
}
