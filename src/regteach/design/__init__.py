"""From a formula, a frame or arrays to a validated design matrix."""

from regteach.design.arrays import Array
from regteach.design.build import make_design
from regteach.design.model import Data, Design, Missing, Seed

__all__ = ["Array", "Data", "Design", "Missing", "Seed", "make_design"]
