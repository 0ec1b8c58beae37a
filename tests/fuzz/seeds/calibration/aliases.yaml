loop: &loop {again: *loop}
size: &size [600, 400]
left: &left
  K: [410, 405, 301, 195]
  D: [-0.28, 0.07, 0, 0]
  resolution: *size
right:
  <<: [*left]
  D: [-0.2, 0.05, 0, 0]
