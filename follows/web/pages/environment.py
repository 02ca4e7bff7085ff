"""Jinja, with short cuts for what a page does dozens of times."""

import threading
from collections.abc import Callable, MutableMapping
from types import FunctionType, MethodType
from typing import Any

from flask.templating import Environment
from jinja2 import Template
from jinja2.runtime import Context, Macro


class _Context(Context):
    def call(
        self,
        target: Callable[..., Any],
        /,
        *args: Any,
        _loop_vars: object = None,
        _block_vars: object = None,
        **options: Any,
    ) -> Any:
        """Finding out what to pass takes Jinja longer than most of these calls do."""
        if type(target) is Macro:
            return target(self.eval_ctx, *args, **options)
        if type(target) in (FunctionType, MethodType) and not hasattr(target, "jinja_pass_arg"):
            return target(*args, **options)
        return super().call(
            target, *args, _loop_vars=_loop_vars, _block_vars=_block_vars, **options
        )


class Templates(Environment):
    context_class = _Context
    _loading = threading.RLock()

    def get_template(self, *args: Any, **options: Any) -> Template:
        # Or each of a new process's first requests would compile the same templates.
        with self._loading:
            return super().get_template(*args, **options)

    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        # Jinja's chained mapping is walked on every import, which took a tenth of a page's time.
        return {**self.globals, **(d or {})}
