"""The elements of each descriptor. `read` gives the spelling that they imply, and the row."""

from abc import ABC, abstractmethod
from typing import ClassVar, get_args

from vizir.plugin import Description, Descriptor, find_descriptor
from vizir_mpeg7.color_layout import Coefficients
from vizir_mpeg7.contour_shape import layout as contour
from vizir_mpeg7.dominant_color.clustering import MOST_COLORS
from vizir_mpeg7.dominant_color.layout import STEP, VARIANCE_BITS
from vizir_mpeg7.xml.elements import Children, Element, add, attribute, fault

Read = tuple[str, list[int]]


class XmlType(ABC):
    name: ClassVar[str]
    descriptor: ClassVar[str]

    def holds(self, descriptor: Descriptor) -> bool:
        return descriptor.name == self.descriptor

    @abstractmethod
    def write(self, element: Element, description: Description) -> None: ...

    @abstractmethod
    def read(self, children: Children) -> Read: ...


class ColorLayoutType(XmlType):
    name, descriptor = "ColorLayoutType", "color-layout"
    _CHANNELS = ("Y", "Cb", "Cr")

    def write(self, element: Element, description: Description) -> None:
        channels = {channel: description.to_dict()[channel.lower()] for channel in self._CHANNELS}
        for channel, values in channels.items():
            add(element, f"{channel}DCCoeff", values[:1])
        for channel, values in channels.items():
            add(element, f"{channel}ACCoeff{len(values) - 1}", values[1:])

    def read(self, children: Children) -> Read:
        y, cb, cr = (children.numbers(f"{channel}DCCoeff", 1, 63) for channel in self._CHANNELS)
        counts = [coefficients - 1 for coefficients in get_args(Coefficients)]
        for channel, values in (("Y", y), ("Cb", cb)):
            count = next((n for n in counts if children.next_is(f"{channel}ACCoeff{n}")), None)
            if count is None:
                raise fault(children.parent, f"{channel}ACCoeff must be there, and end in one of {counts}")
            values += children.numbers(f"{channel}ACCoeff{count}", count, 31)
        cr += children.numbers(f"CrACCoeff{count}", len(cb) - 1, 31)
        return f"{self.descriptor}(y_coefficients={len(y)}, chroma_coefficients={len(cb)})", y + cb + cr


class ColorStructureType(XmlType):
    name, descriptor = "ColorStructureType", "color-structure"
    _BINS = (32, 64, 128, 256)

    def write(self, element: Element, description: Description) -> None:
        element.set("colorQuant", str(self._BINS.index(description.descriptor.length) + 1))
        add(element, "Values", description.values.tolist())

    def read(self, children: Children) -> Read:
        bins = self._BINS[attribute(children.parent, "colorQuant", (1, 2, 3, 4))]
        return f"{self.descriptor}(bins={bins})", children.numbers("Values", bins, 255)


class ScalableColorType(XmlType):
    name, descriptor = "ScalableColorType", "scalable-color"
    _COUNTS, _DISCARDED = (16, 32, 64, 128, 256), (0, 1, 2, 3, 4, 6, 8)

    def write(self, element: Element, description: Description) -> None:
        element.set("numOfBitplanesDiscarded", str(description.descriptor.parameters["bitplanes_discarded"]))
        element.set("numOfCoeff", str(description.descriptor.length))
        add(element, "Coeff", description.values.tolist())

    def read(self, children: Children) -> Read:
        count = self._COUNTS[attribute(children.parent, "numOfCoeff", self._COUNTS)]
        discarded = self._DISCARDED[attribute(children.parent, "numOfBitplanesDiscarded", self._DISCARDED)]
        spelling = f"{self.descriptor}(coefficients={count}, bitplanes_discarded={discarded})"
        low, high = map(int, find_descriptor(spelling).value_range)
        return spelling, children.numbers("Coeff", count, high, low)


class GoFGoPColorType(ScalableColorType):
    name, descriptor = "GoFGoPColorType", "group-of-frames-color"
    _WORDS, _AGGREGATIONS = ("Average", "Median", "Intersection"), ("mean", "median", "intersection")

    def write(self, element: Element, description: Description) -> None:
        aggregation = description.descriptor.parameters["aggregation"]
        element.set("aggregation", self._WORDS[self._AGGREGATIONS.index(aggregation)])
        super().write(add(element, "ScalableColor"), description)

    def read(self, children: Children) -> Read:
        aggregation = self._AGGREGATIONS[attribute(children.parent, "aggregation", self._WORDS)]
        spelling, row = super().read(inner := Children(children.take("ScalableColor")))
        inner.finish()
        return f"{spelling.removesuffix(')')}, aggregation={aggregation})", row


class DominantColorType(XmlType):
    name, descriptor = "DominantColorType", "dominant-color"

    def write(self, element: Element, description: Description) -> None:
        fields = description.to_dict()
        add(element, "SpatialCoherency", [fields["spatial_coherency"]])
        for color in fields["colors"]:
            value = add(element, "Value")
            add(value, "Percentage", [color["percentage"]])
            add(value, "Index", color["index"])
            if "variance" in color:
                add(value, "ColorVariance", color["variance"])

    def read(self, children: Children) -> Read:
        (coherency,) = children.numbers("SpatialCoherency", 1, 31)
        colors: list[list[int]] = []
        while not colors or (len(colors) < MOST_COLORS and children.next_is("Value")):
            value = Children(children.take("Value"))
            levels = value.numbers("Percentage", 1, 31) + value.numbers("Index", 3, 31)
            if not colors:
                has_variance = value.next_is("ColorVariance")
            bits = value.numbers("ColorVariance", 3, 1) if has_variance else []
            value.finish()
            spread = sum(bit * is_set for bit, is_set in zip(VARIANCE_BITS, bits, strict=False))
            colors.append([*(STEP * level + STEP // 2 for level in levels), spread])
        colors.sort(key=lambda color: -color[0])
        colors += [[0] * len(colors[0])] * (MOST_COLORS - len(colors))
        row = [byte for plane in zip(*colors, strict=True) for byte in plane]
        spelling = f"{self.descriptor}(variance={has_variance}, spatial_coherency={coherency > 0})"
        return spelling, [*row, STEP * coherency]


class EdgeHistogramType(XmlType):
    name, descriptor = "EdgeHistogramType", "edge-histogram"

    def write(self, element: Element, description: Description) -> None:
        add(element, "BinCounts", description.values.tolist())

    def read(self, children: Children) -> Read:
        return self.descriptor, children.numbers("BinCounts", 80, 7)


class HomogeneousTextureType(XmlType):
    name, descriptor = "HomogeneousTextureType", "homogeneous-texture"

    def write(self, element: Element, description: Description) -> None:
        fields = description.to_dict()
        add(element, "Average", [fields["average"]])
        add(element, "StandardDeviation", [fields["standard_deviation"]])
        add(element, "Energy", fields["energy"])
        if "energy_deviation" in fields:
            add(element, "EnergyDeviation", fields["energy_deviation"])

    def read(self, children: Children) -> Read:
        row = children.numbers("Average", 1, 255) + children.numbers("StandardDeviation", 1, 255)
        row += children.numbers("Energy", 30, 255)
        if not children.next_is("EnergyDeviation"):
            return f"{self.descriptor}(layer=base)", row
        return self.descriptor, row + children.numbers("EnergyDeviation", 30, 255)


class TextureBrowsingType(XmlType):
    name, descriptor = "TextureBrowsingType", "texture-browsing"
    _REGULARITIES = ("irregular", "slightlyRegular", "regular", "highlyRegular")
    _DIRECTIONS = ("noDirectionality", *(f"{angle}Degree" for angle in range(0, 180, 30)))
    _SCALES = ("fine", "medium", "coarse", "veryCoarse")

    def holds(self, descriptor: Descriptor) -> bool:
        return super().holds(descriptor) and descriptor.parameters["form"] == "mpeg7"

    def write(self, element: Element, description: Description) -> None:
        fields = description.to_dict()
        add(element, "Regularity", [self._word(self._REGULARITIES, fields["regularity"])])
        for direction, scale in zip(fields["directions"], fields["scales"], strict=True):
            add(element, "Direction", [self._word(self._DIRECTIONS, direction + 1)])
            add(element, "Scale", [self._word(self._SCALES, scale)])

    def read(self, children: Children) -> Read:
        regularity = children.word("Regularity", self._REGULARITIES) + 1
        pairs = [self._pair(children)] + ([self._pair(children)] if children.next_is("Direction") else [])
        directions, scales = zip(*pairs, strict=True)
        layer = "full" if len(pairs) == 2 else "base"
        return f"{self.descriptor}(layer={layer})", [regularity, *directions, *scales]

    def _pair(self, children: Children) -> tuple[int, int]:
        return children.word("Direction", self._DIRECTIONS), children.word("Scale", self._SCALES) + 1

    @staticmethod
    def _word(words: tuple[str, ...], number: int) -> str:
        """A number that has no word is refused when the element is read back."""
        return dict(enumerate(words, 1)).get(number, str(number))


class RegionShapeType(XmlType):
    name, descriptor = "RegionShapeType", "region-shape"

    def write(self, element: Element, description: Description) -> None:
        add(element, "MagnitudeOfART", description.values.tolist())

    def read(self, children: Children) -> Read:
        return self.descriptor, children.numbers("MagnitudeOfART", 35, 15)


class ContourShapeType(XmlType):
    name, descriptor = "ContourShapeType", "contour-shape"

    def write(self, element: Element, description: Description) -> None:
        fields = description.to_dict()
        add(element, "GlobalCurvature", fields["global_curvature"])
        if fields["prototype_curvature"]:
            add(element, "PrototypeCurvature", fields["prototype_curvature"])
        add(element, "HighestPeakY", [fields["highest_peak_y"]])
        for x, y in fields["peaks"]:
            add(element, "Peak", peakX=x, peakY=y)

    def read(self, children: Children) -> Read:
        most, row = contour.CURVATURE_LEVELS - 1, [0] * contour.LENGTH
        row[contour.GLOBAL : contour.PROTOTYPE] = children.numbers("GlobalCurvature", 2, most)
        if has_peaks := children.next_is("PrototypeCurvature"):
            row[contour.PROTOTYPE : contour.PEAK_COUNT] = children.numbers("PrototypeCurvature", 2, most)
        (row[contour.HIGHEST],) = children.numbers("HighestPeakY", 1, contour.HIGHEST_STEPS * has_peaks)
        peaks = []
        while has_peaks and children.next_is("Peak"):
            peak = children.take("Peak")
            peaks.append(attribute(peak, "peakX", range(contour.X_STEPS + 1)))
            peaks.append(attribute(peak, "peakY", range(contour.Y_STEPS + 1)))
            if len(peaks) // 2 == contour.MAX_PEAKS:
                raise fault(peak, f"a contour has at most {contour.MAX_PEAKS} peaks, the highest included")
        row[contour.PEAK_COUNT] = has_peaks + len(peaks) // 2
        row[contour.PEAKS : contour.PEAKS + len(peaks)] = peaks
        return self.descriptor, row


TYPES: tuple[XmlType, ...] = (
    ColorLayoutType(),
    ColorStructureType(),
    ScalableColorType(),
    GoFGoPColorType(),
    DominantColorType(),
    EdgeHistogramType(),
    HomogeneousTextureType(),
    TextureBrowsingType(),
    RegionShapeType(),
    ContourShapeType(),
)
