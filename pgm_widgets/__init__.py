"""Live Jupyter widgets for probabilistic graphical models.

`__init__.pyi` lists the public names. Each one's module is imported when the name is first used.
"""

import lazy_loader

from .core.renderer import register_renderer
from .core.step_reader import register_step_reader
from .models.cases import register_case_scorer

__version__ = "0.1.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

register_renderer(f"{__name__}.drawing.notebook")
register_step_reader(f"{__name__}.data.steps")
register_case_scorer(f"{__name__}.learning.cases.scoring")
