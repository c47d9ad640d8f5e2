"""What in a new OpenAPI schema would break a program written against an old one."""

_UPPER = ("maximum", "exclusiveMaximum", "maxLength", "maxItems")
_LOWER = ("minimum", "exclusiveMinimum", "minLength", "minItems")


def breaks(old, new):
    return list(_Comparison(old, new).operations())


class _Comparison:
    def __init__(self, old, new):
        self.old, self.new = old, new

    def operations(self):
        for path, methods in self.old["paths"].items():
            for method, before in methods.items():
                place = f"{method.upper()} {path}"
                if after := self.new["paths"].get(path, {}).get(method):
                    yield from self.schemas(_as_object(before), _as_object(after), place, sent=True)
                    yield from self.bodies(
                        before.get("requestBody", {}), after.get("requestBody", {}), place, True
                    )
                    for status, answer in before["responses"].items():
                        if status not in after["responses"]:
                            yield f"{place}: the answer {status} is gone"
                        else:
                            yield from self.bodies(
                                answer, after["responses"][status], f"{place} {status}", False
                            )
                else:
                    yield f"{place} is gone"

    def bodies(self, before, after, place, sent):
        for media, body in before.get("content", {}).items():
            if media in after.get("content", {}):
                yield from self.schemas(body["schema"], after["content"][media]["schema"], place, sent)
            else:
                yield f"{place}: {media} is gone"

    def schemas(self, before, after, place, sent):
        """Whatever could be sent must still be taken; whatever is answered must be of a form that was promised."""
        olds, news = _options(before, self.old), _options(after, self.new)
        for one in olds if sent else news:
            pairs = [(one, other) for other in news] if sent else [(other, one) for other in olds]
            yield from min((list(self.shapes(old, new, place, sent)) for old, new in pairs), key=len)

    def shapes(self, old, new, place, sent):
        narrow, wide = (old, new) if sent else (new, old)
        if wide.get("type") not in (None, narrow.get("type")):
            yield f"{place}: {old.get('type')} became {new.get('type')}"
            return
        required = set(wide.get("required", ())) - set(narrow.get("required", ()))
        yield from (
            f"{place}: {name} is {'now' if sent else 'no longer'} required" for name in sorted(required)
        )
        if sent:
            yield from _tightened(old, new, place)
        for name, part in old.get("properties", {}).items():
            if name in new.get("properties", {}):
                yield from self.schemas(part, new["properties"][name], f"{place} .{name}", sent)
            else:
                yield f"{place}: {name} is gone"
        for inner in ("items", "additionalProperties"):
            if isinstance(old.get(inner), dict) and isinstance(new.get(inner), dict):
                yield from self.schemas(old[inner], new[inner], f"{place}[]", sent)


def _tightened(old, new, place):
    if "enum" in new and not ("enum" in old and set(old["enum"]) <= set(new["enum"])):
        yield f"{place}: fewer values are taken"
    for bound in (*_UPPER, *_LOWER):
        if bound in new and (
            bound not in old or (new[bound] - old[bound]) * (1 if bound in _LOWER else -1) > 0
        ):
            yield f"{place}: the {bound} is tighter"


def _as_object(operation):
    parameters = operation.get("parameters", ())
    return {
        "properties": {parameter["name"]: parameter["schema"] for parameter in parameters},
        "required": [parameter["name"] for parameter in parameters if parameter.get("required")],
    }


def _options(schema, document):
    """The alternatives of a schema, with references followed."""
    if "$ref" in schema:
        return _options(document["components"]["schemas"][schema["$ref"].rpartition("/")[2]], document)
    if isinstance(schema.get("type"), list):
        return [schema | {"type": kind} for kind in schema["type"]]
    choices = schema.get("anyOf") or schema.get("oneOf")
    return [option for choice in choices for option in _options(choice, document)] if choices else [schema]
