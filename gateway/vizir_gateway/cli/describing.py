"""`vizir describe` and `vizir plugins`."""

import sys
from typing import Annotated

import typer

import vizir
from vizir.search.choice_text import parse_weights
from vizir_gateway.cli.options import DescriptorsOption, JsonOption, LibraryOption
from vizir_gateway.cli.output import print_json, print_table, warn
lazy from vizir.describing import describe_with_scheme
lazy from vizir.descriptors.extraction import describes_groups
lazy from vizir.parameters import spell
lazy from vizir.serial import to_json
lazy from vizir.xml import xml_format


def describe(
    images: Annotated[list[str], typer.Argument(metavar="IMAGE...")],
    descriptors: DescriptorsOption = None,
    as_json: JsonOption = False,
    as_xml: Annotated[bool, typer.Option("--xml", help="Print MPEG-7 XML.")] = False,
) -> None:
    """Describe a picture at full size, or several as one group.

    \b
      vizir describe photo.jpg -d 'color-structure(bins=32)'
      vizir describe album/*.jpg -d 'group-of-frames-color(aggregation=median)'
    """
    if as_xml and as_json:
        raise typer.BadParameter("Choose --xml or --json.")
    descriptions = describe_with_scheme(
        images if len(images) > 1 else images[0], parse_weights(descriptors), is_trusted=True
    )
    if len(images) > 1:
        stills = [d.descriptor.name for d in descriptions if not describes_groups(d.descriptor)]
        if stills:
            warn(
                f"Only {images[len(images) // 2]} is described by {', '.join(stills)}: for all of the "
                "pictures, use -d group-of-frames-color."
            )
    if as_xml:
        _print_xml(descriptions)
        return
    described = {d.descriptor.label: d.to_dict() for d in descriptions}
    if as_json:
        print_json(described)
        return
    for label, fields in described.items():
        print(label)
        for name, value in fields.items():
            members = value if isinstance(value, list) else [value]
            separator = "\n    " if any(isinstance(member, dict) for member in members) else " "
            print(f"  {name}:", *map(to_json, members), sep=separator)


def _print_xml(descriptions: list[vizir.Description]) -> None:
    held = [description for description in descriptions if xml_format().holds(description.descriptor)]
    sys.stdout.buffer.write(vizir.to_xml(held or descriptions))
    if left_out := [description.descriptor.label for description in descriptions if description not in held]:
        warn(f"Left out, as MPEG-7 XML has no form for them: {', '.join(left_out)}.")


def plugins(context: typer.Context, library: LibraryOption = None, as_json: JsonOption = False) -> None:
    """List descriptors and measures, or start or check a plugin."""
    if context.invoked_subcommand:
        if as_json:
            raise vizir.InvalidArgumentError("Put --json last: vizir plugins check NAME --json")
        return

    if library and "://" in library:
        with vizir.open(library) as opened:
            installed = opened.plugins()
    else:
        installed = vizir.plugins()
    if as_json:
        print_json(installed)
        return
    working = [plugin for plugin in installed if not plugin.error]
    rows = []
    for plugin in (plugin for plugin in working if plugin.kind == "descriptor"):
        rows.append([plugin.name, plugin.version, plugin.length, plugin.summary or f"From {plugin.package}."])
        rows += [["", "", "", f"not ready: {plugin.lacks}"]] * bool(plugin.lacks)
        rows += [["", "", "", spell("parameters ", plugin.parameters)]] * bool(plugin.parameters)
        rows.append(["", "", "", f"measures: {', '.join(plugin.measures)}"])
    print_table(["descriptor", "version", "length", ""], rows)
    print()
    measures = [[spell(p.name, p.parameters), p.summary] for p in working if p.kind == "measure"]
    print_table(["measure", ""], measures)
    for plugin in installed:
        if plugin.error:
            warn(f"{plugin.error} [{plugin.package}]")
