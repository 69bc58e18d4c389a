from numrnn import cells, rules, tasks, training
from numrnn.cells import Cell
from numrnn.model import Model
from numrnn.rules import Rule, gradient
from numrnn.storage import load
from numrnn.tasks import Batch, get_task
from numrnn.training import *
__version__ = "0.1.0"
