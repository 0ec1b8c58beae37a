cam0:
  camera_model: pinhole
  intrinsics: [410.5, 405.1, 301.2, 195.7]
  distortion_model: equidistant
  distortion_coeffs: [-0.28, 0.07, 0.001, -0.002]
  resolution: [600, 400]
cam1:
  camera_model: omni
  intrinsics: [0.9, 410.5, 405.1, 301.2, 195.7]
  distortion_model: none
  distortion_coeffs: []
