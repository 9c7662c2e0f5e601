"""The motion descriptors of MPEG-7. They describe shots, and share one estimate of the motion."""

from vizir_mpeg7.motion.activity import MotionActivity
from vizir_mpeg7.motion.camera import CameraMotion
from vizir_mpeg7.motion.parametric import ParametricMotion
from vizir_mpeg7.motion.trajectory import MotionTrajectory

__all__ = ["CameraMotion", "MotionActivity", "MotionTrajectory", "ParametricMotion"]
