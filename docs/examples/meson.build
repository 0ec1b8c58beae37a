executable('steer', 'steer.c', dependencies: test_deps)
