import { micromark } from 'micromark'
import { gfm, gfmHtml } from 'micromark-extension-gfm'
import { parse } from 'parse5'

/** Sanitization is off, so that unescaped markup appears in the tree. */
export const parseMarkdown = (markdown) =>
  parse(
    micromark(markdown, {
      allowDangerousHtml: true,
      allowDangerousProtocol: true,
      extensions: [gfm()],
      htmlExtensions: [gfmHtml()]
    })
  )

export const getDescendants = ({ childNodes = [] }) =>
  childNodes.flatMap((child) => [child, ...getDescendants(child)])

export const findElements = (node, tag) =>
  getDescendants(node).filter(({ tagName }) => (tag ? tagName === tag : tagName))

/** Replaces the content of `excludedTag` elements with a space. */
export const getTextContent = (node, excludedTag) =>
  excludedTag && node.tagName === excludedTag
    ? ' '
    : (node.value ?? node.childNodes?.map((child) => getTextContent(child, excludedTag)).join('') ?? '')

export const getAttribute = ({ attrs }, name) => attrs.find((attribute) => attribute.name === name)?.value
