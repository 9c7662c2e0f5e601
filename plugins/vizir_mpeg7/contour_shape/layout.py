"""Where things are in a row of Contour Shape, and how they are scaled."""

MAX_PEAKS = 10
# Each curvature vector is circularity, then eccentricity. PEAKS holds x and y of all peaks but the highest.
GLOBAL, PROTOTYPE, PEAK_COUNT, HIGHEST, PEAKS = 0, 2, 4, 5, 6
LENGTH = PEAKS + 2 * (MAX_PEAKS - 1)

X_STEPS, Y_STEPS, HIGHEST_STEPS = 63, 7, 127
MAX_HEIGHT = 1.7
CURVATURE_LEVELS = 64
MIN_CIRCULARITY, CIRCULARITY_SPAN = 12, 98
MIN_ECCENTRICITY, ECCENTRICITY_SPAN = 1, 9
