import type { MessageState } from '../../model/alerts.ts'
import type { Notifier, NotifierOption, Origin } from '../../model/notifier.ts'
import type { Message } from './message.ts'

interface MessageService {
  name: string
  stateKey: string
  urlOption: NotifierOption
  /** The fix to suggest for a 4xx response, by status. */
  hintByStatus: Record<number, string>
  /** Resolves to the function that renders the JSON body. */
  loadRenderer: () => Promise<(message: Message, origin: Origin) => object>
}

/** Creates a notifier that posts to a URL, with throttling and a recovery message. */
export const createMessageNotifier = ({
  name,
  stateKey,
  urlOption,
  hintByStatus,
  loadRenderer
}: MessageService): Notifier<MessageState> => ({
  name,
  stateKey,
  options: [urlOption],
  isConfigured: ({ options }) => Boolean(options[urlOption.input]),
  async sendNotification(context, previousState) {
    const url = context.config.options[urlOption.input]
    if (!url) return {}
    const { message, nextState } = (await import('./plan.ts')).planMessage(context, previousState)
    if (message) {
      const [{ postJson }, renderBody] = await Promise.all([import('../http.ts'), loadRenderer()])
      const endpoint = { url, optionName: urlOption.input, hintByStatus }
      const errorMessage = await postJson(endpoint, renderBody(message, context.config.sender), context)
      if (errorMessage) return { warnings: [`Could not post to ${name}: ${errorMessage}.`] }
    }
    return { updateState: () => nextState }
  }
})
