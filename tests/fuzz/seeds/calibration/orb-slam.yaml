%YAML:1.0
Camera.type: "PinHole"
Camera.width: 600
Camera.height: 400
Camera1.fx: 410.5
Camera1.fy: 405.1
Camera1.cx: 301.2
Camera1.cy: 195.7
Camera1.k1: -0.28
Camera1.k2: 0.07
Camera1.p1: 0.001
Camera1.p2: -0.002
RIGHT.K: !!opencv-matrix { rows:3, cols:3, data:[410, 0, 301, 0, 405, 195, 0, 0, 1] }
RIGHT.D:[-0.2, 0.05, 0, 0]
