image_width: 600
image_height: 400
camera_name: narrow_stereo/left
distortion_model: plumb_bob
camera_matrix:
  rows: 3
  cols: 3
  data: [410.5, 0.0, 301.2, 0.0, 405.1, 195.7, 0.0, 0.0, 1.0]
distortion_coefficients:
  rows: 1
  cols: 5
  data: [-0.28, 0.07, 0.001, -0.002, 0.01]
rectification_matrix:
  rows: 3
  cols: 3
  data: [0.9993500758297945, -0.020145316160805754, -0.029893012156105903, 0.01984535115917247, 0.9997500291653056, -0.010297631831627843, 0.030092988823861425, 0.00969770182836127, 0.9995000583306112]
projection_matrix:
  rows: 3
  cols: 4
  data: [380, 0, 290, -45, 0, 380, 201, 0, 0, 0, 1, 0]
