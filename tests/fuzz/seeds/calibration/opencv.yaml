%YAML:1.0
---
image_width: 600
image_height: 400
camera_matrix: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data: [ 4.1050000000000000e+02, 0., 3.0119999999999999e+02, 0.,
       4.0510000000000002e+02, 1.9569999999999999e+02, 0., 0., 1. ]
distortion_coefficients: !!opencv-matrix
   rows: 5
   cols: 1
   dt: d
   data: [ -2.8000000000000003e-01, 7.0000000000000007e-02,
       1.0000000000000000e-03, -2.0000000000000000e-03,
       1.0000000000000000e-02 ]
